/* A bounded buffer with semaphores, then rounds separated by a barrier. */
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>

enum { SLOTS = 2, ITEMS = 9, TEAM = 3 };

static sem_t filled, vacant;
static int ring[SLOTS], cells[TEAM], serial_turns;
static pthread_barrier_t barrier;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void announce(void) { puts("set up once"); }

static void *produce(void *unused)
{
	(void)unused;
	for (int i = 0; i < ITEMS; i++) {
		sem_wait(&vacant);
		ring[i % SLOTS] = i * i;
		sem_post(&filled);
	}
	pthread_exit((void *)(intptr_t)ITEMS);
	return NULL;
}

static void *relax(void *argument)
{
	int me = (int)(intptr_t)argument;
	pthread_once(&once, announce);
	for (int round = 0; round < 4; round++) {
		int neighbour = cells[(me + 1) % TEAM];
		if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) __sync_fetch_and_add(&serial_turns, 1);
		cells[me] += neighbour + me;
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

int main(void)
{
	pthread_t producer, team[TEAM];
	void *made;
	sem_init(&filled, 0, 0);
	sem_init(&vacant, 0, SLOTS);
	pthread_create(&producer, NULL, produce, NULL);
	for (int i = 0; i < ITEMS; i++) {
		sem_wait(&filled);
		printf("%d ", ring[i % SLOTS]);
		sem_post(&vacant);
	}
	pthread_join(producer, &made);
	printf("of %d, then %d\n", (int)(intptr_t)made, sem_trywait(&filled));

	pthread_barrier_init(&barrier, NULL, TEAM);
	for (intptr_t i = 0; i < TEAM; i++) pthread_create(team + i, NULL, relax, (void *)i);
	for (int i = 0; i < TEAM; i++) pthread_join(team[i], NULL);
	printf("%d %d %d after %d rounds\n", cells[0], cells[1], cells[2], serial_turns);
	return 0;
}
