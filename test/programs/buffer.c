/* Lays out send and receive buffers in random datatypes, and checks their contents. */
#include "programs/buffer.h"

#include "support/random.h"

enum {
    GUARD = 128,
    GUARD_BYTE = 0xEE,
    /* Much longer buffers with gaps are left to the MPI. */
    MOST_WITH_GAPS = 3 << 20
};

/* The datatypes in which a block's elements can lie. */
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
    /* The MPIs can hang where one rank has a count of 0, and another an empty type. */
    bool has_one_type = plan_has(plan, VARIES | REDUCES) && plan->collective != ALLTOALLW;
    if (has_one_type || count == 0)
        return (enum style) below(&seed, WHOLE);
    /* Open MPI 4.1 misreads a stride of -1 bytes. */
    return (enum style) below(&seed, plan->element->extent == 1 ? REVERSED : STYLES);
}

/* Make the type of a block. Set the block's step, and the offset of its first element from the
 * block's displacement. */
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

void buffer_create(struct buffer *buffer, const struct plan *plan, int blocks, const int *counts,
                   uint64_t seed)
{
    CHECK(blocks <= MOST_BLOCKS);
    buffer->blocks = blocks, buffer->element = plan->element;
    bool is_mixed = plan->collective == ALLTOALLW;
    bool is_scattered = plan_has(plan, VARIES) && !plan_has(plan, REDUCES) && !plan->is_plain;
    uint64_t style_seed = seed;
    int order[MOST_BLOCKS] = {0};
    for (int i = 0; i < blocks; i++)
        order[i] = i;
    if (is_scattered)
        random_shuffle(&seed, order, blocks);

    /* The address that MPI gets can lie amid the blocks, so that some displacements are
     * negative. */
    int turn_at_address = is_scattered && below(&seed, 3) == 0 ? blocks / 2 : 0;
    MPI_Aint end = 0, address = 0, starts[MOST_BLOCKS], extent = 1, lower;
    for (int turn = 0; turn < blocks; turn++) {
        int i = order[turn];
        enum style style = pick_style(plan, counts[i], is_mixed ? scramble(++seed) : style_seed);
        buffer->block[i] = (struct block){.elements = counts[i]};
        buffer->types[i] = make_type(plan->element, style, &buffer->block[i]);
        buffer->large.counts[i] = buffer->small.counts[i] = style < WHOLE ? counts[i] : 1;
        MPI_Type_get_extent(buffer->types[i], &lower, &extent);
        address = turn == turn_at_address ? end : address;
        starts[i] = end;
        end += extent * buffer->small.counts[i];
        if (is_scattered)
            end += is_mixed ? 16 : extent * (MPI_Aint) below(&seed, 3);
    }

    MPI_Aint front = GUARD + (plan->element->size < 16 ? 8 * (MPI_Aint) below(&seed, 8) : 0);
    buffer->bytes = (size_t) (front + end + GUARD);
    buffer->memory = allocate_filled(buffer->bytes, GUARD_BYTE);
    buffer->expected = allocate_filled(buffer->bytes, GUARD_BYTE);
    bool is_empty = true;
    for (int i = 0; i < blocks; i++)
        is_empty &= counts[i] == 0;
    buffer->address =
        is_empty && !plan->is_plain && below(&seed, 2) ? NULL : buffer->memory + front + address;
    for (int i = 0; i < blocks; i++) {
        buffer->block[i].first += front + starts[i];
        buffer->large.displacements[i] = (starts[i] - address) / (is_mixed ? 1 : extent);
        buffer->small.displacements[i] = (int) buffer->large.displacements[i];
    }
}

void buffer_free(struct buffer *buffer)
{
    for (int i = 0; i < buffer->blocks; i++)
        if (buffer->types[i] != buffer->element->type)
            MPI_Type_free(&buffer->types[i]);
    free(buffer->expected);
    free(buffer->memory);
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

void buffer_expect(const struct buffer *buffer, int block, const char *values, int count)
{
    copy(buffer->expected + buffer->block[block].first, buffer->block[block].step, values,
         (MPI_Aint) buffer->element->extent, buffer->element->size, count);
}

void buffer_put(const struct buffer *buffer, int block, const char *values, int count)
{
    copy(buffer->memory + buffer->block[block].first, buffer->block[block].step, values,
         (MPI_Aint) buffer->element->extent, buffer->element->size, count);
    buffer_expect(buffer, block, values, count);
}

void buffer_accept(const struct buffer *buffer, int block)
{
    const struct block *it = &buffer->block[block];
    copy(buffer->expected + it->first, it->step, buffer->memory + it->first, it->step,
         buffer->element->size, it->elements);
}

bool buffer_is_right(const struct buffer *buffer, const char *name)
{
    if (!buffer->memory || memcmp(buffer->memory, buffer->expected, buffer->bytes) == 0)
        return true;
    size_t at = 0;
    while (buffer->memory[at] == buffer->expected[at])
        at++;
    fprintf(stderr, "byte %zu of the %s buffer is %02hhx, not %02hhx (ee is untouched)\n", at, name,
            buffer->memory[at], buffer->expected[at]);
    for (int i = 0; i < buffer->blocks; i++)
        fprintf(stderr, "  block %d: %d elements from byte %ld, %s\n", i, buffer->block[i].elements,
                (long) buffer->block[i].first, buffer->block[i].style);
    return false;
}
