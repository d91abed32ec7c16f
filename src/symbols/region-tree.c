#include "symbols/region-tree.h"

const TlRegionNode *tl_region_tree_floor(const TlRegionNode *node, uint64_t address)
{
    const TlRegionNode *found = NULL;
    while (node) {
        if (node->start <= address) {
            found = node;
            node = node->right;
        } else {
            node = node->left;
        }
    }
    return found;
}

TlRegion *tl_region_tree_find(const TlRegionNode *root, uint64_t address)
{
    const TlRegionNode *node = tl_region_tree_floor(root, address);
    return node ? node->region : NULL;
}

static TlRegionNode *node_new(TlRegionTrees *trees, TlRegionNode contents)
{
    TlRegionNode *node = tl_arena_alloc(&trees->arena, sizeof *node);
    *node = contents;
    node->edit = trees->edit;
    return node;
}

static TlRegionNode *node_for_writing(TlRegionTrees *trees, TlRegionNode *node)
{
    return node->edit == trees->edit ? node : node_new(trees, *node);
}

static void tree_split(TlRegionTrees *trees, TlRegionNode *node, uint64_t address, TlRegionNode **below,
                       TlRegionNode **rest)
{
    while (node) {
        node = node_for_writing(trees, node);
        if (node->start < address) {
            *below = node;
            below = &node->right;
            node = node->right;
        } else {
            *rest = node;
            rest = &node->left;
            node = node->left;
        }
    }
    *below = *rest = NULL;
}

static TlRegionNode *tree_join(TlRegionTrees *trees, TlRegionNode *low, TlRegionNode *high)
{
    TlRegionNode *root = NULL;
    TlRegionNode **link = &root;
    while (low && high) {
        if (low->priority > high->priority) {
            *link = node_for_writing(trees, low);
            link = &(*link)->right;
            low = *link;
        } else {
            *link = node_for_writing(trees, high);
            link = &(*link)->left;
            high = *link;
        }
    }
    *link = low ? low : high;
    return root;
}

static TlRegionNode *tree_append(TlRegionTrees *trees, TlRegionNode *root, uint64_t start, TlRegion *region)
{
    TlRegionNode boundary = {.start = start, .region = region, .priority = g_rand_int(trees->random)};
    return tree_join(trees, root, node_new(trees, boundary));
}

TlRegionNode *tl_region_tree_assign(TlRegionTrees *trees, TlRegionNode *root, const TlMapping *range,
                                    TlRegion *region)
{
    if (range->size == 0)
        return root;
    trees->edit++;
    TlRegionNode *below, *covered, *above = NULL;
    tree_split(trees, root, range->start, &below, &covered);
    below = tree_append(trees, below, range->start, region);
    if (range->size >= UINT64_MAX - range->start)
        return below;

    uint64_t end = range->start + range->size;
    tree_split(trees, covered, end + 1, &covered, &above);
    return tree_join(trees, tree_append(trees, below, end, tl_region_tree_find(root, end)), above);
}
