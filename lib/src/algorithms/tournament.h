/*
 * The least of some keys, as one of them changes at a time. The path to replay is known before any
 * comparison, so this outruns a heap, whose path depends on each. Ties go by lower index.
 */
#ifndef FEDPLAN_TOURNAMENT_H
#define FEDPLAN_TOURNAMENT_H

#include "heap.h"

/* Node 1 is the root, and player p is node `leaves + p`. */
typedef struct fp_tournament {
    fp_keyed *nodes;
    size_t leaves;
} fp_tournament;

static inline size_t fp_leaves_for(size_t players)
{
    size_t leaves = 1;
    while (leaves < players)
        leaves *= 2;
    return leaves;
}

static inline fp_status fp_tournament_open(fp_tournament *tree, size_t most_players,
                                           fp_context *context)
{
    return FP_ALLOC(context, tree->nodes, 2 * fp_leaves_for(most_players));
}

/* Gives each player the key 0 and its own number as index, so that player 0 leads. */
static inline void fp_tournament_start(fp_tournament *tree, size_t players)
{
    tree->leaves = fp_leaves_for(players);
    for (size_t player = 0; player < tree->leaves; player++)
        tree->nodes[tree->leaves + player] = (fp_keyed){player < players ? 0 : UINT64_MAX, player};
    for (size_t node = tree->leaves - 1; node > 0; node--)
        tree->nodes[node] = tree->nodes[2 * node];
}

/* Gives one player a new entry, and returns the least of all. */
static inline fp_keyed fp_tournament_replay(fp_tournament tree, size_t player, fp_keyed winner)
{
    for (size_t node = tree.leaves + player; node > 1; node /= 2) {
        const fp_keyed rival = tree.nodes[node ^ 1];
        tree.nodes[node] = winner;
        const bool lost = fp_heap_before(rival, winner);
        winner.key = lost ? rival.key : winner.key;
        winner.index = lost ? rival.index : winner.index;
    }
    return winner;
}

#endif
