#include "plugin/spank/files.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool file_read(int directory, const char *name, char *text, size_t size)
{
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static double leading_number(const char *text)
{
    char *end;
    double number = (double)strtoull(text, &end, 10);
    return end > text ? number : NAN;
}

double file_number(int directory, const char *name)
{
    char text[32];
    return file_read(directory, name, text, sizeof text) ? leading_number(text) : NAN;
}

double keyed_number(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n')
            return leading_number(at + strlen(key));
    return NAN;
}
