/* How the host sizes the launches of reductions. */

/* How many copies of a table fit in `capacity` elements: a power of two, up to `most`. */
static int copies_within(long elements, int capacity, int most)
{
    int copies = most;
    while (copies > 1 && copies * elements > capacity)
        copies /= 2;
    return copies;
}

/* Enough groups to fill a device, and beyond that only as many as have the work to pay for clearing their tables. */
static int groups_with_tables(double iterations, int slots, int most)
{
    return (int)fmin(most, fmax(most / 4 + 1, iterations / (8.0 * slots + 1)));
}

/* How many of a group's threads should share a row: enough to give each about `each` iterations, and more where the
 * rows are too few to fill a device, or a group. */
static int threads_per_row(long length, long rows, double all_rows, int each, int threads)
{
    int size = min(4, threads);
    while (size < threads &&
           (size * each < length || (all_rows * size < 262144 && 4 * size < length) || threads / size >= 2 * rows))
        size *= 2;
    return size;
}

/* The same for a column, where a group keeps enough columns side by side for its loads to coalesce. */
static int threads_per_column(long length, double columns, int threads)
{
    int size = 1;
    while (size < threads / (columns < 8192 ? 8 : 32) && columns * size < 262144 && 16 * size < length)
        size *= 2;
    return size;
}

/* The length of the pieces into which a few long rows are cut, so that there are about `wanted` in all. */
static long length_of_pieces(long rows, long length, int wanted, int shortest)
{
    long pieces = max(1, min(length / shortest, min(1024, wanted / rows)));
    return (max(length / pieces, 1) + 255) / 256 * 256;
}

/* The size of groups that leaves each of a device's units several, if whole warps can. */
static int threads_for_all_units(long iterations, int units)
{
    int threads = 256;
    while (threads > 32 && iterations / threads < 4 * units)
        threads /= 2;
    return threads;
}
