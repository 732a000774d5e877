/* A model of src/shm/ring.h, small enough for spin to try every interleaving.
 *
 * In each step one rank posts to another, to all, or all post to all. A reader must get the data of
 * that very step, and nobody may be stuck. Spin runs statements in order, which is what the
 * release and acquire pairs of the C code guarantee. Each BUG_ macro drops a wait, or allows the
 * reordering that a relaxed store would, and spin must notice. */
#define RANKS 3
#define SLOTS 2
#define STEPS 4
#define ALL RANKS

typedef Box {
    byte finished;
    byte step[SLOTS];
    byte data[SLOTS]
}

Box box[RANKS];
byte writer[STEPS + 1], readers[STEPS + 1];

#define POSTS(r, s) (writer[s] == (r) || writer[s] == ALL)
#define READS(r, s) (readers[s] == (r) || readers[s] == ALL)
#define DONE(r, s) ((r) == me || !READS(r, s) || box[r].finished >= (s))

proctype rank(byte me)
{
    byte s, other, oldest = 1;
    for (s : 1 .. STEPS) {
        if
        :: POSTS(me, s) ->
            /* Claim: retire the posts whose slot may be needed. */
            do
            :: oldest + SLOTS <= s ->
#ifndef BUG_NO_RETIRE
                !POSTS(me, oldest) || (DONE(0, oldest) && DONE(1, oldest) && DONE(2, oldest));
#endif
                oldest++
            :: else -> break
            od;
            if
            :: box[me].data[s % SLOTS] = s; box[me].step[s % SLOTS] = s
#ifdef BUG_RELAXED_PUBLISH
            :: box[me].step[s % SLOTS] = s; box[me].data[s % SLOTS] = s
#endif
            fi
        :: else
        fi;
        for (other : 0 .. RANKS - 1) {
            if
            :: other != me && POSTS(other, s) && READS(me, s) ->
                box[other].step[s % SLOTS] >= s;
#ifdef BUG_RELAXED_FINISH
                box[me].finished = s;
#endif
                assert(box[other].data[s % SLOTS] == s)
            :: else
            fi
        }
        box[me].finished = s
    }
}

init
{
    byte s;
    atomic {
        for (s : 1 .. STEPS) {
            if
            :: writer[s] = 0; readers[s] = 1
            :: writer[s] = 0; readers[s] = ALL
            :: writer[s] = 2; readers[s] = 0
            :: writer[s] = ALL; readers[s] = ALL
            fi
        }
        run rank(0); run rank(1); run rank(2)
    }
}
