/* Functions that passes call from the code that they make. Each reaches the output, with its comment, if it is used. */

/* How many steps fit in a distance, counting the one at its start. */
static long trip_count(long distance, long step)
{
    return distance > 0 && step > 0 ? (distance - 1) / step + 1 : 0;
}

/* Waking threads takes as long as a small loop does. `work` is roughly the operations in one iteration. */
static bool is_worth_threads(long iterations, double work)
{
    return iterations > 1 && iterations * work >= 400000;
}

/* How many threads should share a loop. */
static int part_count(long iterations, int threads)
{
    int most = threads < MOST_THREADS ? threads : MOST_THREADS;
    return iterations < most ? (int)iterations : most;
}

/* How many threads of a device should share a loop, if each needs memory of its own. */
static int device_part_count(long iterations, double bytes_each)
{
    double most = fmin(16384, 268435456 / fmax(bytes_each, 1));
    return (int)fmax(1, fmin(iterations, most));
}

/* Where one of several nearly equal parts of a range begins. */
static long part_start(long first, long end, int part, int parts)
{
    return first + (end - first) * part / parts;
}
