/* kcc does its work on a second thread. That gives the compiler, which recurses on trees, a stack of its own choosing,
 * and leaves this thread to wait for signals, where cleaning up has none of a handler's restrictions. */
#include "driver/driver.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_STACK ((size_t)512 << 20) /* only what is used is ever backed by memory */
#define SMALLEST_STACK ((size_t)8 << 20)
#define FINISHED SIGUSR1

typedef struct {
    Driver driver;
    int count;
    char **arguments;
    pthread_t waiter;
    bool succeeded;
} Job;

static void *work(void *argument)
{
    Job *job = argument;
    job->succeeded = driver_run(&job->driver, job->count, job->arguments);
    workspace_clean(&job->driver.workspace);
    pthread_kill(job->waiter, FINISHED);
    return NULL;
}

static int start_worker(Job *job, pthread_t *worker)
{
    int failure = -1;
    for (size_t size = LARGEST_STACK; failure && size >= SMALLEST_STACK; size /= 2) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, size);
        failure = pthread_create(worker, &attributes, work, job);
        pthread_attr_destroy(&attributes);
    }
    return failure;
}

/* Blocks, for both threads, the signals that this one will wait for. */
static sigset_t take_over_signals(void)
{
    static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, FINISHED);
    for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
        struct sigaction action;
        if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&awaited, interruptions[i]);
    }
    /* A write that fails must return, so that its file is removed. */
    sigset_t blocked = awaited;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    /* If this were inherited as ignored, a tool's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    return awaited;
}

int main(int argc, char **argv)
{
    Context *context = context_create();
    Job job = {.count = argc - 1, .arguments = argv + 1, .waiter = pthread_self()};
    job.driver = (Driver){.context = context, .arena = context->arena};
    job.driver.workspace = (Workspace){.context = context, .arena = context->arena};
    pthread_mutex_init(&job.driver.workspace.lock, NULL);

    sigset_t awaited = take_over_signals();
    pthread_t worker;
    int failure = start_worker(&job, &worker);
    if (failure) {
        report_error(context, NOWHERE, "cannot start a thread: %s", strerror(failure));
        return EXIT_FAILURE;
    }
    int received = FINISHED;
    sigwait(&awaited, &received);
    if (received != FINISHED) {
        /* Dying of the same signal tells make and the shell that this was an interruption. */
        workspace_abandon(&job.driver.workspace, received);
        pthread_sigmask(SIG_UNBLOCK, &awaited, NULL);
        raise(received);
    }
    pthread_join(worker, NULL);
    context_destroy(context);
    return job.succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
