// Refusal: 1000000 streams, events
int main() { for (cudaEvent_t event;;) cudaEventCreate(&event); }
