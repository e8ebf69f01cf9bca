// Loaded through LD_PRELOAD, this makes a solver's clocks run AHC022_TIME_SCALE times slower.
// Sleeps and deadlines are stretched to match, or a runtime's own threads would spin or hang.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

#define BILLION 1000000000LL
#define SHIFT 26
#define CLOCKS 12  // those with a fixed number
#define REAL(name) \
  static __typeof__(name) *real; \
  if (!real) real = dlsym(RTLD_NEXT, #name)

typedef struct timespec Time;

static int (*real_gettime)(clockid_t, Time *);
static double scale;
// The solver's nanoseconds in a real second, and in 2^SHIFT real nanoseconds. Integers are quicker.
static long long per_second, per_part;
static time_t origins[CLOCKS];  // the second at which the two times of each clock meet

__attribute__((constructor)) static void start(void) {
  if (real_gettime) return;
  const char *text = getenv("AHC022_TIME_SCALE");  // in millionths, which no locale misreads
  per_part = (1000000LL << SHIFT) / (text ? atoll(text) : 1000000);
  per_second = BILLION * per_part >> SHIFT;
  scale = (double)BILLION / per_second;
  __typeof__(real_gettime) gettime = dlsym(RTLD_NEXT, "clock_gettime");
  for (int id = 0; id < CLOCKS; id++) {
    Time now;
    int is_cpu = id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
    if (!is_cpu && !gettime(id, &now)) origins[id] = now.tv_sec;
  }
  real_gettime = gettime;
}

// With an id of -1, a time is a length of time.
static inline time_t origin_of(clockid_t id) { return (unsigned)id < CLOCKS ? origins[id] : 0; }

// From the real time to the solver's nanoseconds.
static inline unsigned long long scaled(clockid_t id, const Time *time) {
  unsigned long long rate = per_second, offset = origin_of(id) * (BILLION - rate);  // it may wrap
  return time->tv_sec * rate + offset + (time->tv_nsec * per_part >> SHIFT);
}

static inline Time split(unsigned long long nano) { return (Time){nano / BILLION, nano % BILLION}; }

// From the solver's time to the real one.
static Time real_time(clockid_t id, const Time *time) {
  start();
  double since = ((double)time->tv_sec - origin_of(id) + time->tv_nsec / 1e9) * scale;
  if (since > 1e9 || since < -origin_of(id)) return *time;  // "never", or long ago
  return split(origin_of(id) * BILLION + (long long)(since * 1e9) + 1);
}

int clock_gettime(clockid_t id, Time *time) {
  if (!real_gettime) start();
  if (real_gettime(id, time)) return -1;
  *time = split(scaled(id, time));
  return 0;
}

int gettimeofday(struct timeval *value, void *zone) {
  Time now;
  if (!real_gettime) start();
  real_gettime(CLOCK_REALTIME, &now);
  unsigned long long nano = scaled(CLOCK_REALTIME, &now), seconds = nano / BILLION;
  struct timeval *volatile given = value;  // it may be null, whatever the header says
  if (given) *given = (struct timeval){seconds, nano / 1000 - seconds * 1000000};
  return 0;
}

time_t time(time_t *seconds) {
  Time now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return seconds ? (*seconds = now.tv_sec) : now.tv_sec;
}

int timespec_get(Time *time, int base) { return clock_gettime(CLOCK_REALTIME, time) ? 0 : base; }

clock_t clock(void) {
  Time used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return (used.tv_sec * BILLION + used.tv_nsec) / (BILLION / CLOCKS_PER_SEC);
}

int clock_nanosleep(clockid_t id, int flags, const Time *time, Time *left) {
  REAL(clock_nanosleep);
  Time wanted = real_time(flags & TIMER_ABSTIME ? id : -1, time), rest = {0};
  int error = real(id, flags, &wanted, &rest);
  if (error && left) *left = split(scaled(-1, &rest));
  return error;
}

int nanosleep(const Time *time, Time *left) {
  REAL(nanosleep);
  Time wanted = real_time(-1, time), rest = {0};
  int failed = real(&wanted, &rest);
  if (failed && left) *left = split(scaled(-1, &rest));
  return failed;
}

int usleep(unsigned micro) {
  Time time = split(micro * 1000ULL);
  return nanosleep(&time, 0);
}

// The call does not say which clock it means, but only the calendar's is past a billion seconds.
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const Time *time) {
  static __typeof__(pthread_cond_timedwait) *real;
#ifdef __GLIBC__
  if (!real) real = dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");
#endif
  if (!real) real = dlsym(RTLD_NEXT, "pthread_cond_timedwait");
  Time end = real_time(time->tv_sec > BILLION ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
  return real(condition, mutex, &end);
}

int pthread_cond_clockwait(
    pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t id, const Time *time) {
  REAL(pthread_cond_clockwait);
  Time end = real_time(id, time);
  return real(condition, mutex, id, &end);
}

int sem_timedwait(sem_t *semaphore, const Time *time) {
  REAL(sem_timedwait);
  Time end = real_time(CLOCK_REALTIME, time);
  return real(semaphore, &end);
}

int sem_clockwait(sem_t *semaphore, clockid_t id, const Time *time) {
  REAL(sem_clockwait);
  Time end = real_time(id, time);
  return real(semaphore, id, &end);
}
