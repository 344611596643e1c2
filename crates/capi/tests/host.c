// A host with a SIGBUS handler of its own, which loads the library, cuts a table short and unloads it.
//
// usage: host LIBRARY DIRECTORY read|map, where DIRECTORY has English tables that may be spoilt

#define _XOPEN_SOURCE 700

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crownhead.h"

// C has no cast from the result of dlsym to a function.
#define FIND(name) require((*(void **)&name##_call = dlsym(library, "crownhead_" #name)) != NULL, #name)

static sigjmp_buf recovery;
static void *volatile faulted_at;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void on_bus_error(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)context;
    faulted_at = info->si_addr;
    siglongjmp(recovery, 1);
}

static int has_own_handler(void) {
    struct sigaction action;
    return sigaction(SIGBUS, NULL, &action) == 0 && action.sa_sigaction == on_bus_error;
}

static void require_own_fault(const char *when) {
    static char *page;
    if (!page) {
        page = mmap(NULL, 100, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
    }
    faulted_at = NULL;
    if (sigsetjmp(recovery, 1) == 0) {
        (void)*(volatile char *)(page + 7);
    }
    require(faulted_at == page + 7, when);
}

int main(int count, char **arguments) {
    require(count == 4 && chdir(arguments[2]) == 0, "three arguments");
    int is_mapped = strcmp(arguments[3], "map") == 0;
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);

    void *library = dlopen(arguments[1], RTLD_NOW);
    require(library != NULL, "dlopen");
    void (*map_tables_call)(void), (*close_call)(CrownheadTables *);
    CrownheadTables *(*open_call)(const char *, const char *, uint32_t);
    int (*parse_call)(const CrownheadTables *, const char *, CrownheadPosition *);
    CrownheadResult (*probe_call)(const CrownheadTables *, const CrownheadPosition *);
    const char *(*last_error_call)(void);
    FIND(map_tables), FIND(open), FIND(parse), FIND(probe), FIND(last_error), FIND(close);
    if (is_mapped) {
        map_tables_call();
    }

    CrownheadTables *tables = open_call(".", NULL, 0);
    CrownheadPosition position;
    require(parse_call(tables, "W:WK19,K23:B12,K28", &position) == 0, "parse");
    require(probe_call(tables, &position) == CROWNHEAD_WIN, "the first position is won");
    require(has_own_handler() == !is_mapped, "only mapping installs a handler");
    require_own_fault("a fault while the tables are open");

    // An error leaves a message with its thread, which on some systems keeps the library loaded.
    if (fork() == 0) {
        close_call(tables);
        require(dlclose(library) == 0, "dlclose");
        require_own_fault("a fault after dlclose");
        return 0;
    }
    int status;
    require(wait(&status) > 0 && status == 0, "the process that unloads the library");

    require(truncate("english/0211.wdl", 0) == 0, "truncate");
    require(parse_call(tables, "W:WK1,K3:B20,K32", &position) == 0, "parse");
    require(probe_call(tables, &position) == CROWNHEAD_BAD_TABLE, "a table that was cut is an error");
    require(strstr(last_error_call(), "0211.wdl was cut short") != NULL, last_error_call());
    require_own_fault("a fault after one in a table");
    close_call(tables);
    return 0;
}
