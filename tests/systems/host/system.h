// What the host needs of the system: libraries, a timer, and a count of what a library may leave behind.

#include <stdio.h>

// It is set from another thread, as CheckerBoard sets it.
static int play_now;

#ifdef _WIN32

#include <windows.h>

#include <tlhelp32.h>

static void *load(const char *file) { return LoadLibraryA(file); }
static void *symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }
static void unload(void *library) { FreeLibrary(library); }

static DWORD WINAPI hurry(void *unused) {
    Sleep(300);
    play_now = 1;
    return unused != NULL;
}

static void hurry_soon(void) { CloseHandle(CreateThread(NULL, 0, hurry, NULL, 0, NULL)); }

static LONG WINAPI go_on(EXCEPTION_POINTERS *unused) {
    (void)unused;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void print_resources(void) {
    int threads = 0, handles = 0, slots = 0;
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    for (BOOL more = Thread32First(all, &thread); more; more = Thread32Next(all, &thread))
        threads += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(all);
    DWORD flags, taken[2048];
    for (uintptr_t handle = 4; handle < 20000; handle += 4) handles += GetHandleInformation((HANDLE)handle, &flags);
    while (slots < 2048 && (taken[slots] = TlsAlloc()) != TLS_OUT_OF_INDEXES) slots++;
    for (int slot = 0; slot < slots; slot++) TlsFree(taken[slot]);
    // A vectored handler that a library had left would run first, and crash the host.
    void *last = AddVectoredExceptionHandler(0, go_on);
    RaiseException(1, 0, 0, NULL);
    RemoveVectoredExceptionHandler(last);
    LPTOP_LEVEL_EXCEPTION_FILTER filter = SetUnhandledExceptionFilter(NULL);
    SetUnhandledExceptionFilter(filter);
    printf("threads %d, handles %d, free thread slots %d, filter %p\n", threads, handles, slots, (void *)filter);
}

#else

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *load(const char *file) { return dlopen(file, RTLD_NOW); }
static void *symbol(void *library, const char *name) { return dlsym(library, name); }
static void unload(void *library) { dlclose(library); }

static void *hurry(void *unused) {
    usleep(300000);
    play_now = 1;
    return unused;
}

static void hurry_soon(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, hurry, NULL) == 0) pthread_detach(thread);
}

static int entries(const char *path) {
    int count = 0;
    DIR *directory = opendir(path);
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

static void print_resources(void) {
    int handlers = 0;
    struct sigaction action;
    for (int number = 1; number < 32; number++)
        handlers += sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
    // A thread that has been joined stays in the list for a moment.
    usleep(100000);
    printf("threads %d, files %d, handlers %d\n", entries("/proc/self/task"), entries("/proc/self/fd"), handlers);
}

#endif
