/* Writing a file and reading it back, as text and as binary. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct sample { int id; double weight; } sample_t;

int main()
{
  FILE *fp;
  char line[12];
  sample_t out[3] = {{1, .5}, {2, 1.5}, {3, 4.5}}, in[4];
  int id, c, lines = 0;
  float x;

  if ((fp = fopen("missing.txt", "r")) == NULL) printf("missing: %s\n", strerror(errno));

  fp = fopen("table.tmp", "w");
  for (id = 0; id < 4; ++id) fprintf(fp, "%d, %.3f metres\n", id, id / 8.);
  printf("written %ld, reading gives %d", ftell(fp), fgetc(fp));
  printf(" and error %d\n", ferror(fp) != 0);
  fclose(fp);
  fp = fopen("table.tmp", "a");
  fputs("9, 1e2 metres", fp);
  fclose(fp);

  fp = fopen("./table.tmp", "r");
  while (fscanf(fp, "%d, %f metres", &id, &x) == 2) printf("%d -> %g\n", id, x);
  printf("at end %d\n", feof(fp) != 0);
  rewind(fp);
  while (fgets(line, sizeof line, fp)) lines++;
  fseek(fp, -6, SEEK_END);
  c = getc(fp);
  ungetc(c, fp);
  char *rest = NULL;
  size_t room = 0;
  long length = getline(&rest, &room, fp);
  printf("%d pieces, then '%s' (%ld)\n", lines, rest, length);
  free(rest);
  fclose(fp);
  printf("rename %d", rename("table.tmp", "other.tmp"));
  printf(", remove %d", remove("table.tmp"));
  printf(" %d\n", remove("other.tmp"));

  fp = tmpfile();
  fwrite(out, sizeof(sample_t), 3, fp);
  fseek(fp, sizeof(sample_t), SEEK_SET);
  size_t count = fread(in, sizeof(sample_t), 4, fp);
  printf("%zu records, last %d %.1f\n", count, in[count - 1].id, in[count - 1].weight);
  fclose(fp);
  printf("stdin gives %d", getchar());
  printf(" %d\n", scanf("%d", &id));
  return EXIT_SUCCESS;
}
