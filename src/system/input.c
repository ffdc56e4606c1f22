#include "cudacheck/system/input.h"

#include "cudacheck/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

ssize_t input_fill(int descriptor, void *block, size_t size)
{
    size_t filled = 0;
    while (filled < size) {
        const ssize_t count = read(descriptor, (char *)block + filled, size - filled);
        if (count == 0)
            break;
        if (count > 0)
            filled += (size_t)count;
        else if (errno == EAGAIN) /* whoever shares the pipe made it non-blocking */
            poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)filled;
}

static FileBytes read_to_end(Arena *arena, int descriptor, size_t limit)
{
    Text input = text_new(arena);
    char block[64 * 1024];
    for (ssize_t count = sizeof block; count == sizeof block;) {
        count = input_fill(descriptor, block, sizeof block);
        if (count < 0)
            return (FileBytes){0};
        if ((size_t)count > limit - input.length) {
            errno = EFBIG;
            return (FileBytes){0};
        }
        text_add_bytes(&input, block, (size_t)count);
    }
    return (FileBytes){.bytes = input.bytes, .size = input.length};
}

FileBytes input_read(Arena *arena, size_t limit)
{
    return read_to_end(arena, STDIN_FILENO, limit);
}

FileBytes input_take(Arena *arena, int descriptor, size_t limit)
{
    if (descriptor < 0)
        return (FileBytes){0};
    const FileBytes input = read_to_end(arena, descriptor, limit);
    if (input.bytes && descriptor > STDERR_FILENO)
        close(descriptor);
    return input;
}

bool input_is_terminal(void)
{
    return isatty(STDIN_FILENO);
}

int input_open(const char *path)
{
    return path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : dup(STDIN_FILENO);
}
