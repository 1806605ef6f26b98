#include "base/heap.h"

static bool precedes(struct ranked a, struct ranked b)
{
    return a.key != b.key ? a.key < b.key : a.index < b.index;
}

void heap_push(struct arena *arena, ranked_vec *heap, int64_t key, uint32_t index)
{
    struct ranked item = {key, index};
    vec_reserve(arena, heap, 1);
    size_t hole = heap->len++;
    for (; hole && precedes(item, heap->at[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->at[hole] = heap->at[(hole - 1) / 2];
    heap->at[hole] = item;
}

struct ranked heap_pop(ranked_vec *heap)
{
    struct ranked least = heap->at[0], item = heap->at[--heap->len];
    size_t hole = 0;
    for (size_t child = 1; child < heap->len; hole = child, child = 2 * hole + 1) {
        child += child + 1 < heap->len && precedes(heap->at[child + 1], heap->at[child]);
        if (!precedes(heap->at[child], item))
            break;
        heap->at[hole] = heap->at[child];
    }
    heap->at[hole] = item;
    return least;
}
