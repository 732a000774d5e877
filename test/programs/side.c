#include "programs/side.h"

#include "support/random.h"

enum {
    GUARD = 128,
    GUARD_BYTE = 0xEE,
    /* Much longer buffers with gaps are left to the host. */
    MOST_WITH_GAPS = 3 << 20
};

enum style {
    PREDEFINED,
    SPACED,
    SHIFTED,
    /* From here on, one instance of the type is a whole block. */
    WHOLE,
    STRIDED,
    REVERSED,
    STYLES
};

static enum style pick_style(const struct plan *plan, int count, uint64_t seed)
{
    size_t longest = (size_t) (plan->count > plan->odd.count ? plan->count : plan->odd.count);
    if (plan->is_plain || (plan_has(plan, REDUCES) && !plan->element->has_user_op) ||
        longest * plan->element->extent * (size_t) plan->ranks > MOST_WITH_GAPS || below(&seed, 2))
        return PREDEFINED;
    /* The hosts can hang where one rank has a count of 0, and another an empty type. */
    bool has_one_type = plan_has(plan, VARIES | REDUCES) && plan->collective != ALLTOALLW;
    if (has_one_type || count == 0)
        return (enum style) below(&seed, WHOLE);
    /* Open MPI 4.1 misreads a stride of -1 bytes. */
    return (enum style) below(&seed, plan->element->extent == 1 ? REVERSED : STYLES);
}

/* Set the block's step, and its first element as seen from its displacement. */
static MPI_Datatype make_type(const struct element *element, enum style style, struct block *block)
{
    static const char *const names[STYLES] = {"predefined", "spaced",  "shifted",
                                              "whole",      "strided", "reversed"};
    MPI_Datatype type = element->type, inner;
    block->style = names[style];
    block->step = (MPI_Aint) element->extent;
    switch (style) {
    case SPACED:
        block->step *= 3;
        MPI_Type_create_resized(element->type, 0, block->step, &type);
        break;
    case SHIFTED:
        block->first = block->step;
        MPI_Type_create_hindexed_block(1, 1, &block->first, element->type, &type);
        break;
    case WHOLE:
        MPI_Type_contiguous(block->elements, element->type, &type);
        break;
    case STRIDED:
        block->step *= 2;
        MPI_Type_vector(block->elements, 1, 2, element->type, &type);
        break;
    case REVERSED:
        block->first = (block->elements - 1) * block->step;
        block->step *= -1;
        MPI_Type_vector(block->elements, 1, -1, element->type, &inner);
        MPI_Type_create_hindexed_block(1, 1, &block->first, inner, &type);
        MPI_Type_free(&inner);
        break;
    default:
        return type;
    }
    MPI_Type_commit(&type);
    return type;
}

void side_create(struct side *side, const struct plan *plan, int blocks, const int *counts,
                 uint64_t seed)
{
    CHECK(blocks <= MOST_BLOCKS);
    side->blocks = blocks, side->element = plan->element;
    bool is_mixed = plan->collective == ALLTOALLW;
    bool is_scattered = plan_has(plan, VARIES) && !plan_has(plan, REDUCES) && !plan->is_plain;
    uint64_t style_seed = seed;
    int order[MOST_BLOCKS] = {0};
    for (int i = 0; i < blocks; i++)
        order[i] = i;
    if (is_scattered)
        random_shuffle(&seed, order, blocks);

    /* Blocks that lie before the address have negative displacements. */
    int turn_at_address = is_scattered && below(&seed, 3) == 0 ? blocks / 2 : 0;
    MPI_Aint end = 0, address = 0, starts[MOST_BLOCKS], extent = 1, lower;
    for (int turn = 0; turn < blocks; turn++) {
        int i = order[turn];
        enum style style = pick_style(plan, counts[i], is_mixed ? scramble(++seed) : style_seed);
        side->block[i] = (struct block){.elements = counts[i]};
        side->types[i] = make_type(plan->element, style, &side->block[i]);
        side->large.counts[i] = side->small.counts[i] = style < WHOLE ? counts[i] : 1;
        MPI_Type_get_extent(side->types[i], &lower, &extent);
        address = turn == turn_at_address ? end : address;
        starts[i] = end;
        end += extent * side->small.counts[i];
        if (is_scattered)
            end += is_mixed ? 16 : extent * (MPI_Aint) below(&seed, 3);
    }

    MPI_Aint front = GUARD + (plan->element->size < 16 ? 8 * (MPI_Aint) below(&seed, 8) : 0);
    side->bytes = (size_t) (front + end + GUARD);
    side->memory = allocate_filled(side->bytes, GUARD_BYTE);
    side->expected = allocate_filled(side->bytes, GUARD_BYTE);
    bool is_empty = true;
    for (int i = 0; i < blocks; i++)
        is_empty &= counts[i] == 0;
    side->address =
        is_empty && !plan->is_plain && below(&seed, 2) ? NULL : side->memory + front + address;
    for (int i = 0; i < blocks; i++) {
        side->block[i].first += front + starts[i];
        side->large.places[i] = (starts[i] - address) / (is_mixed ? 1 : extent);
        side->small.places[i] = (int) side->large.places[i];
    }
}

void side_free(struct side *side)
{
    for (int i = 0; i < side->blocks; i++)
        if (side->types[i] != side->element->type)
            MPI_Type_free(&side->types[i]);
    free(side->expected);
    free(side->memory);
}

static void copy(char *to, MPI_Aint to_step, const char *from, MPI_Aint from_step, size_t size,
                 int count)
{
    if (to_step == (MPI_Aint) size && from_step == to_step)
        memcpy(to, from, size * (size_t) count);
    else
        for (int i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, size);
}

void side_expect(const struct side *side, int block, const char *values, int count)
{
    copy(side->expected + side->block[block].first, side->block[block].step, values,
         (MPI_Aint) side->element->extent, side->element->size, count);
}

void side_put(const struct side *side, int block, const char *values, int count)
{
    copy(side->memory + side->block[block].first, side->block[block].step, values,
         (MPI_Aint) side->element->extent, side->element->size, count);
    side_expect(side, block, values, count);
}

void side_accept(const struct side *side, int block)
{
    const struct block *it = &side->block[block];
    copy(side->expected + it->first, it->step, side->memory + it->first, it->step,
         side->element->size, it->elements);
}

bool side_is_right(const struct side *side, const char *name)
{
    if (!side->memory || memcmp(side->memory, side->expected, side->bytes) == 0)
        return true;
    size_t at = 0;
    while (side->memory[at] == side->expected[at])
        at++;
    fprintf(stderr, "byte %zu of the %s buffer is %02hhx, not %02hhx (ee is untouched)\n", at, name,
            side->memory[at], side->expected[at]);
    for (int i = 0; i < side->blocks; i++)
        fprintf(stderr, "  block %d: %d elements from byte %ld, %s\n", i, side->block[i].elements,
                (long) side->block[i].first, side->block[i].style);
    return false;
}
