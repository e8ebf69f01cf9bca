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
#define CLOCKS 12  // those with a fixed number
#define REAL(name) \
  static __typeof__(name) *real; \
  if (!real) real = dlsym(RTLD_NEXT, #name)

typedef struct timespec Time;

static int (*real_gettime)(clockid_t, Time *);
static double scale, rate;
static long long origins[CLOCKS];  // in nanoseconds: where the two times of each clock meet

static inline long long whole(const Time *time) { return time->tv_sec * BILLION + time->tv_nsec; }

__attribute__((constructor)) static void start(void) {
  if (real_gettime) return;
  const char *text = getenv("AHC022_TIME_SCALE");  // in millionths, which no locale misreads
  scale = text ? atoll(text) / 1e6 : 1;
  rate = 1 / scale;
  __typeof__(real_gettime) gettime = dlsym(RTLD_NEXT, "clock_gettime");
  for (int id = 0; id < CLOCKS; id++) {
    Time now;
    int is_cpu = id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
    if (!is_cpu && !gettime(id, &now)) origins[id] = whole(&now);
  }
  real_gettime = gettime;
}

// Stretches a time from its clock's origin. With an id of -1, it is a length of time.
static inline Time stretched(clockid_t id, const Time *time, double factor) {
  if (time->tv_sec > 4 * BILLION || time->tv_sec < 0) return *time;  // it stands for "never"
  long long origin = (unsigned)id < CLOCKS ? origins[id] : 0;
  double since = (whole(time) - origin) * factor;
  if (since > 4e18) return *time;
  long long value = origin + (long long)since;
  unsigned long long result = value > 0 ? value : 0;
  return (Time){result / BILLION, result % BILLION};
}

static Time real_time(clockid_t id, const Time *time) {
  start();
  return stretched(id, time, scale);
}

int clock_gettime(clockid_t id, Time *time) {
  if (!real_gettime) start();
  int failed = real_gettime(id, time);
  if (!failed) *time = stretched(id, time, rate);
  return failed;
}

int gettimeofday(struct timeval *value, void *zone) {
  Time now;
  clock_gettime(CLOCK_REALTIME, &now);
  struct timeval *volatile given = value;  // it may be null, whatever the header says
  if (given) *given = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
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
  return whole(&used) / (BILLION / CLOCKS_PER_SEC);
}

int clock_nanosleep(clockid_t id, int flags, const Time *time, Time *left) {
  REAL(clock_nanosleep);
  Time wanted = real_time(flags & TIMER_ABSTIME ? id : -1, time), rest = {0};
  int error = real(id, flags, &wanted, &rest);
  if (error && left) *left = stretched(-1, &rest, rate);
  return error;
}

int nanosleep(const Time *time, Time *left) {
  REAL(nanosleep);
  Time wanted = real_time(-1, time), rest = {0};
  int failed = real(&wanted, &rest);
  if (failed && left) *left = stretched(-1, &rest, rate);
  return failed;
}

int usleep(unsigned micro) { return nanosleep(&(Time){micro / 1000000, micro % 1000000 * 1000}, 0); }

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
