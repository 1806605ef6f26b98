/* usage: nvtx-host SCENE [COUNT]. Exits with 1 if NVTX answers wrongly or the recorder disturbs the process. */
#include <errno.h>
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), _exit(1)))

void second_library_range(void);

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t work;
static long count;

static nvtxEventAttributes_t registered(const char *name)
{
    return (nvtxEventAttributes_t){NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, name)};
}

static void pairs(void)
{
    for (long i = 0; i < count; i++) {
        nvtxDomainRangePushEx(domain, &work);
        nvtxDomainRangePop(domain);
    }
}

static void *end_elsewhere(void *range)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)range);
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), "helper");
    nvtxMarkW(L"wide \u00e9\u8868\U0001F600");
    return NULL;
}

static void forms(void)
{
    pthread_t helper;
    EXPECT(nvtxRangePushA("outer") == 0 && nvtxRangePushW(L"inner") == 1);
    EXPECT(nvtxDomainRangePushEx(domain, &work) == 0);
    usleep(2000);
    EXPECT(nvtxRangePop() == 1 && nvtxDomainRangePop(domain) == 0); /* across domains they need not nest */
    second_library_range();
    nvtxRangeId_t range = nvtxRangeStartA("handed over");
    pthread_create(&helper, NULL, end_elsewhere, &range);
    pthread_join(helper, NULL);
    EXPECT(nvtxRangePop() == 0);
    EXPECT(nvtxRangePop() < 0);
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &work));
    nvtxMarkA("<b>&\033[31m \xff jdbc:x://u:hunter2@h");
    nvtxMarkA(NULL);
    nvtxMarkEx(NULL);
}

static void *run_pairs(void *unused)
{
    pairs();
    second_library_range();
    return unused;
}

static void threads(void)
{
    pthread_t all[8];
    for (int i = 0; i < 8; i++)
        pthread_create(&all[i], NULL, run_pairs, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(all[i], NULL);
}

/* Three processes of `count` pairs each: one returns, one calls _exit, and one is killed inside a range. */
static void forks(void)
{
    nvtxRangePushA("parent");
    pairs();
    for (int killed = 0; killed < 2; killed++) {
        if (fork() == 0) {
            pairs();
            nvtxRangePop(); /* the parent's */
            if (killed && nvtxRangePushA("doomed") == 0)
                raise(SIGKILL);
            _exit(0);
        }
        wait(NULL);
    }
    nvtxRangePop();
}

/* As a daemon does: closes every descriptor, opens its own, and moves. */
static void descriptors(void)
{
    struct stat status;
    nvtxMarkA("first");
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    int own = open("own", O_CREAT | O_RDWR, 0600);
    EXPECT(chdir("/") == 0);
    errno = EDOM;
    pairs();
    EXPECT(errno == EDOM && fstat(own, &status) == 0 && status.st_size == 0 && dup(own) == own + 1);
}

static void file_size_limit(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
    pairs();
}

static void names(void)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "batch %ld", i);
        nvtxEventAttributes_t event = registered(name);
        nvtxDomainRangePushEx(domain, &event);
        nvtxDomainRangePop(domain);
    }
}

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    (void)number;
    ticks++;
    nvtxMarkA("tick"); /* NOLINT(bugprone-signal-handler): that is the test */
}

/* Prints how many marks it made. */
static void signals(void)
{
    signal(SIGALRM, tick);
    nvtxMarkA("tick");
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    pairs();
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", ticks + 1);
}

/* Prints the nanoseconds of this thread's CPU time for a pair. */
static void cost(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    pairs();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    printf("%.1f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / (double)count);
}

int main(int argc, char **argv)
{
#define SCENE(name) \
    { \
#name, name \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(pairs),           SCENE(forms), SCENE(threads), SCENE(forks), SCENE(descriptors),
                  SCENE(file_size_limit), SCENE(names), SCENE(signals), SCENE(cost)};
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    domain = nvtxDomainCreateA("shared");
    work = registered("work");
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
