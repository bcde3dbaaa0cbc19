/* Preloaded, it ends any program that asks the heap for memory. */

#include <stdlib.h>

void *malloc(size_t size)
{
    (void)size;
    abort();
}

void *calloc(size_t nmemb, size_t size)
{
    (void)nmemb, (void)size;
    abort();
}

void *realloc(void *ptr, size_t size)
{
    (void)ptr, (void)size;
    abort();
}
