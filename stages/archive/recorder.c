/*
 * Loaded into a daemon with LD_PRELOAD, this appends to the file RECORDER_TRACE every change that the process makes
 * under the folder RECORDER_ROOT, every sync there, and every reply on a socket. disk.ts reads the records.
 * A change and its record are made under one lock, so the trace has the order that the kernel saw.
 *
 * Once the file RECORDER_KILL exists, the process gets SIGKILL right after its next record. A kill from outside could
 * fall between a change and its record.
 */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define BACKGROUND_SYNC_MICROSECONDS 60000

enum kind { MKDIR, CREATE, RENAME, LINK, REMOVE, WRITE, RESIZE, SYNC, SYNC_FOLDER, REPLY };

/* `number` is the offset of a write, the length after a resize, or the trace's length when a sync began. */
struct header {
  uint32_t kind, payload_bytes;
  uint64_t inode, number;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *root, *kill_file;
static int trace = -1;

__attribute__((constructor)) static void start(void) {
  root = getenv("RECORDER_ROOT");
  kill_file = getenv("RECORDER_KILL");
  trace = syscall(SYS_openat, AT_FDCWD, getenv("RECORDER_TRACE"), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (root == NULL || kill_file == NULL || trace < 0) abort();
}

static void record(enum kind kind, uint64_t inode, uint64_t number, const void *payload, size_t bytes) {
  struct header header = {kind, bytes, inode, number};
  struct iovec parts[] = {{&header, sizeof header}, {(void *)payload, bytes}};
  if (syscall(SYS_writev, trace, parts, 2) != (long)(sizeof header + bytes)) abort();
  if (access(kill_file, F_OK) == 0) raise(SIGKILL);
}

/* The payload is the path from the root, and after a zero byte the path that it came from, if any. */
static void record_paths(enum kind kind, uint64_t inode, uint64_t number, const char *path, const char *from) {
  char both[2 * PATH_MAX];
  size_t skip = strlen(root);
  int bytes = snprintf(both, sizeof both, "%s%c%s", path + skip, 0, from ? from + skip : "");
  record(kind, inode, number, both, bytes);
}

static int is_watched(const char *path) {
  if (root == NULL) return 0;
  size_t length = strlen(root);
  return strncmp(path, root, length) == 0 && (path[length] == '/' || path[length] == 0);
}

/* Fills in `found` for any descriptor, and `path` for a file or a folder. */
static int is_watched_fd(int fd, struct stat *found, char path[PATH_MAX]) {
  char link[32];
  found->st_mode = 0;
  if (syscall(SYS_fstat, fd, found) != 0 || !(S_ISREG(found->st_mode) || S_ISDIR(found->st_mode))) return 0;
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = 0;
  return is_watched(path);
}

/* Makes the call and, if it succeeds, its record. The caller sees the call's own result and errno. */
#define RECORDED(call, recording)  \
  ({                               \
    pthread_mutex_lock(&lock);     \
    long result = (call);          \
    int error = errno;             \
    if (result >= 0) recording;    \
    pthread_mutex_unlock(&lock);   \
    errno = error;                 \
    result;                        \
  })

static void record_open(int fd, const char *path, int flags, int existed) {
  struct stat found;
  syscall(SYS_fstat, fd, &found);
  if (!existed) record_paths(CREATE, found.st_ino, 0, path, NULL);
  else if (flags & O_TRUNC) record(RESIZE, found.st_ino, 0, NULL, 0);
}

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int), existed;
  va_end(rest);
  if (!(flags & (O_CREAT | O_TRUNC)) || !is_watched(path)) return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  return RECORDED((existed = access(path, F_OK) == 0, syscall(SYS_openat, AT_FDCWD, path, flags, mode)),
                  record_open(result, path, flags, existed));
}

static long change_entry(enum kind kind, const char *path, const char *from, long call, long a, long b, long c, long d) {
  if (!is_watched(path) || (from && !is_watched(from))) return syscall(call, AT_FDCWD, a, b, c, d);
  return RECORDED(syscall(call, AT_FDCWD, a, b, c, d), record_paths(kind, 0, 0, path, from));
}

int mkdir(const char *path, mode_t mode) { return change_entry(MKDIR, path, NULL, SYS_mkdirat, (long)path, mode, 0, 0); }

int unlink(const char *path) { return change_entry(REMOVE, path, NULL, SYS_unlinkat, (long)path, 0, 0, 0); }

int rmdir(const char *path) { return change_entry(REMOVE, path, NULL, SYS_unlinkat, (long)path, AT_REMOVEDIR, 0, 0); }

int rename(const char *from, const char *to) {
  return change_entry(RENAME, to, from, SYS_renameat2, (long)from, AT_FDCWD, (long)to, 0);
}

int link(const char *from, const char *to) {
  return change_entry(LINK, to, from, SYS_linkat, (long)from, AT_FDCWD, (long)to, 0);
}

static void record_write(uint64_t inode, off_t offset, const struct iovec *parts, size_t written) {
  for (; written > 0; parts++) {
    size_t bytes = parts->iov_len < written ? parts->iov_len : written;
    record(WRITE, inode, offset, parts->iov_base, bytes);
    offset += bytes;
    written -= bytes;
  }
}

/* An offset of -1 stands for the descriptor's own position. */
static ssize_t write_parts(int fd, const struct iovec *parts, int count, off_t offset) {
  struct stat found;
  char path[PATH_MAX];
  long call = offset < 0 ? SYS_writev : SYS_pwritev;
  if (is_watched_fd(fd, &found, path))
    return RECORDED(syscall(call, fd, parts, count, offset, 0L),
                    record_write(found.st_ino, offset < 0 ? lseek(fd, 0, SEEK_CUR) - result : offset, parts, result));
  // Recorded first, so that no client can hold a reply that the trace lacks.
  if (S_ISSOCK(found.st_mode) && trace >= 0) RECORDED(0, record(REPLY, 0, 0, NULL, 0));
  return syscall(call, fd, parts, count, offset, 0L);
}

ssize_t writev(int fd, const struct iovec *parts, int count) { return write_parts(fd, parts, count, -1); }

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t at) { return write_parts(fd, parts, count, at); }

ssize_t pwrite(int fd, const void *data, size_t bytes, off_t at) {
  return write_parts(fd, &(struct iovec){(void *)data, bytes}, 1, at);
}

ssize_t write(int fd, const void *data, size_t bytes) {
  return write_parts(fd, &(struct iovec){(void *)data, bytes}, 1, -1);
}

static int resize(int fd, long call, long a, long b, long c) {
  struct stat found;
  char path[PATH_MAX];
  if (!is_watched_fd(fd, &found, path)) return syscall(call, fd, a, b, c);
  off_t before = found.st_size;
  return RECORDED(syscall(call, fd, a, b, c), {
    syscall(SYS_fstat, fd, &found);
    if (found.st_size != before) record(RESIZE, found.st_ino, found.st_size, NULL, 0);
  });
}

int ftruncate(int fd, off_t length) { return resize(fd, SYS_ftruncate, length, 0, 0); }

int fallocate(int fd, int mode, off_t offset, off_t length) { return resize(fd, SYS_fallocate, mode, offset, length); }

/* A flush ends in milliseconds on a fast disk. On a slow one, many commits fall between its steps. */
static void slow_down_background_thread(void) {
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  if (strncmp(name, "rocksdb:", strlen("rocksdb:")) == 0) usleep(BACKGROUND_SYNC_MICROSECONDS);
}

/* Other threads write on while a sync waits for the disk, and it covers only what came before it began. */
static int sync_with(long call, int fd) {
  struct stat found;
  char path[PATH_MAX];
  if (!is_watched_fd(fd, &found, path)) return syscall(call, fd);
  off_t began = RECORDED(lseek(trace, 0, SEEK_END), {});
  slow_down_background_thread();
  if (syscall(call, fd) != 0) return -1;
  return RECORDED(0, record_paths(S_ISDIR(found.st_mode) ? SYNC_FOLDER : SYNC, found.st_ino, began, path, NULL));
}

int fsync(int fd) { return sync_with(SYS_fsync, fd); }

int fdatasync(int fd) { return sync_with(SYS_fdatasync, fd); }

/* Node calls these by their large-file names, which on a 64-bit system are the same functions. */
int open64(const char *, int, ...) __attribute__((alias("open")));
ssize_t pwrite64(int, const void *, size_t, off_t) __attribute__((alias("pwrite")));
ssize_t pwritev64(int, const struct iovec *, int, off_t) __attribute__((alias("pwritev")));
int ftruncate64(int, off_t) __attribute__((alias("ftruncate")));
int fallocate64(int, int, off_t, off_t) __attribute__((alias("fallocate")));
