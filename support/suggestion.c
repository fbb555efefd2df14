/* "Did you mean": edit distance, in which swapping two neighbours is one edit. */
#include "support/support.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A change of case costs half an edit, so that `N` is nearer to `n` than `m` is. */
enum { CASE_COST = 1, EDIT_COST = 2 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t replacement_cost(char a, char b)
{
    if (a == b)
        return 0;
    return tolower((unsigned char)a) == tolower((unsigned char)b) ? CASE_COST : EDIT_COST;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t width = b_length + 1;
    size_t *rows = calloc(3 * width, sizeof *rows);
    if (!rows)
        return SIZE_MAX;
    for (size_t j = 0; j <= b_length; j++)
        rows[j] = j * EDIT_COST;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width, *two_above = rows + (i + 1) % 3 * width;
        row[0] = i * EDIT_COST;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = smaller(above[j], row[j - 1]) + EDIT_COST;
            row[j] = smaller(row[j], above[j - 1] + replacement_cost(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + EDIT_COST);
        }
    }
    size_t distance = rows[a_length % 3 * width + b_length];
    free(rows);
    return distance;
}

static bool differ_only_in_case(const char *a, const char *b)
{
    for (; *a && replacement_cost(*a, *b) <= CASE_COST; a++)
        b++;
    return *a == *b;
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    /* The distance takes quadratic time, and nobody mistypes a name this long. */
    enum { LONGEST_NAME = 256 };
    size_t typo_length = strlen(suggestion->typo), length = strlen(candidate);
    size_t longer = typo_length > length ? typo_length : length;
    size_t edits_allowed = longer / 3;
    if (longer > LONGEST_NAME || longer - smaller(typo_length, length) > edits_allowed)
        return;
    if (strcmp(suggestion->typo, candidate) == 0)
        return;
    size_t distance = differ_only_in_case(suggestion->typo, candidate)
                          ? CASE_COST
                          : edit_distance(suggestion->typo, typo_length, candidate, length);
    if (distance > CASE_COST && distance > edits_allowed * EDIT_COST)
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
