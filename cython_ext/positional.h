/* Reading and writing a file at a given offset, which threads and forked processes can do side by side. */
#ifndef GLOVE_POSITIONAL_H
#define GLOVE_POSITIONAL_H

#include <errno.h>
#include <stdint.h>

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <io.h>
#include <windows.h>

static int64_t glove_move_some(int descriptor, char *data, uint32_t size, int64_t offset, int writing) {
    const HANDLE file = (HANDLE)_get_osfhandle(descriptor);
    OVERLAPPED place = {0};
    DWORD moved = 0;
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    if (writing ? WriteFile(file, data, size, &moved, &place) : ReadFile(file, data, size, &moved, &place)) return moved;
    errno = GetLastError() == ERROR_DISK_FULL ? ENOSPC : EIO;
    return -1;
}
#else
#include <unistd.h>

static int64_t glove_move_some(int descriptor, char *data, uint32_t size, int64_t offset, int writing) {
    return writing ? pwrite(descriptor, data, size, offset) : pread(descriptor, data, size, offset);
}
#endif

/* Return 0 once all the bytes have been moved, or else an errno. */
static int glove_move_at(int descriptor, char *data, int64_t size, int64_t offset, int writing) {
    while (size > 0) {
        const int64_t moved = glove_move_some(descriptor, data, size >> 30 ? 1u << 30 : (uint32_t)size, offset, writing);
        if (moved < 0 && errno == EINTR) continue;
        if (moved <= 0) return moved ? errno : EIO;
        data += moved, size -= moved, offset += moved;
    }
    return 0;
}

#endif
