/* Preloaded into the real binary: makes its FAULT_AT-th change to the disk go wrong, as FAULT says.
 * `kill` ends the process, `stop` suspends it, and `full` fails that write and all later ones. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_full(void) {
    static int count;
    char fault = getenv("FAULT")[0];
    int at = atoi(getenv("FAULT_AT"));
    if (++count == at) {
        syscall(SYS_write, 2, "fault\n", 6);
        if (fault != 'f') raise(fault == 'k' ? SIGKILL : SIGSTOP);
    }
    errno = ENOSPC;
    return fault == 'f' && count >= at;
}

ssize_t write(int file, const void *bytes, size_t length) {
    return file > 2 && is_full() ? -1 : syscall(SYS_write, file, bytes, length);
}

int rename(const char *from, const char *to) {
    return is_full() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* Removing needs no space. */
int unlink(const char *path) {
    is_full();
    return unlinkat(AT_FDCWD, path, 0);
}
