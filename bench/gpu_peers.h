/* NVIDIA's libraries, behind a C interface. They are a library of their own, so that the benchmark runs without them.
 */
#ifndef GPU_PEERS_H
#define GPU_PEERS_H

#include <stdint.h>

/* A failure in any of these but `open` ends the program. */
typedef struct {
    /* Gives null and sets the device's name, or gives why there is no device. */
    const char *(*open)(const char **device_name);
    float *(*upload)(int64_t n, const float *from);
    void (*download)(int64_t n, const float *device, float *to);
    void (*release)(float *device);
    void (*wait)(void);
    void (*triad)(int64_t n, float s, const float *b, const float *c, float *a); /* CUB; does not wait */
    float (*dot)(int64_t n, const float *x, const float *y);                     /* cuBLAS */
} GpuPeers;

#endif
