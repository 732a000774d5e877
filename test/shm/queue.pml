/* A model of the protocol in src/shm/queue.h, small enough for spin to try every interleaving.
 *
 * Three ranks make calls of one step each on two communicators, which use the same queues one after
 * the other. In a call, one rank posts to another rank or to all, or all post to all. A writer that
 * finds its slot taken may wait, or let its post overflow into a message. One rank may make one
 * call that differs from the others'. The model checks that a reader either gets the data of the
 * very call that it is in or fails, that no rank fails if all agree, and that no rank is stuck.
 *
 * Spin runs statements in order, which is what the release and acquire pairs of the C code
 * guarantee. Each BUG_ macro drops a check, or allows the reordering that a relaxed store would.
 * model.sh checks that spin then finds an error. */
#define RANKS 3
#define SLOTS 2
#define CALLS 3 /* on the first communicator; the second has one */
#define STEPS (CALLS + 1)
#define ALL RANKS
#define ODD 2 /* the rank that may disagree, in its second call */

typedef Queue {
    byte finished;
    byte step[SLOTS];
    bit fingerprint[SLOTS];
    byte data[SLOTS];
    /* Only the third call finds its slot taken, so there is at most one message. */
    byte overflow_step;
    bit overflow_fingerprint
}

Queue queue[RANKS];
/* By step: the rank that posts, and the rank that reads. Each can be ALL. */
byte writer[STEPS + 1], readers[STEPS + 1], close_count;
bool disagrees, has_fault;

#define POSTS(r, s) (writer[s] == (r) || writer[s] == ALL)
#define READS(r, s) (readers[s] == (r) || readers[s] == ALL)
#define DONE(r, s) ((r) == me || !READS(r, s) || queue[r].finished >= (s))
#define ALL_DONE(s) (DONE(0, s) && DONE(1, s) && DONE(2, s))

/* A fingerprint also hashes all earlier calls, so once it differs it stays different. */
#define FINGERPRINT (disagrees && me == ODD && s >= 2)
#define DATA (s + 8 * FINGERPRINT)

inline post()
{
    if
    :: queue[me].data[s % SLOTS] = DATA;
       queue[me].fingerprint[s % SLOTS] = FINGERPRINT;
       queue[me].step[s % SLOTS] = s
#ifdef BUG_RELAXED_PUBLISH
    :: queue[me].fingerprint[s % SLOTS] = FINGERPRINT;
       queue[me].step[s % SLOTS] = s;
       queue[me].data[s % SLOTS] = DATA
#endif
    fi
}

inline fail()
{
    assert(disagrees);
    has_fault = true;
    goto stop
}

inline read()
{
    if
    :: queue[other].step[s % SLOTS] >= s ->
#ifdef BUG_RELAXED_FINISH
        queue[me].finished = s;
#endif
#ifndef BUG_NO_FINGERPRINT
        if
        :: queue[other].step[s % SLOTS] != s ||
           queue[other].fingerprint[s % SLOTS] != FINGERPRINT -> fail()
        :: else
        fi;
#endif
        assert(queue[other].data[s % SLOTS] == DATA)
    :: queue[other].overflow_step == s ->
        if
        :: queue[other].overflow_fingerprint != FINGERPRINT -> fail()
        :: else
        fi
    :: has_fault -> goto stop
    fi
}

proctype rank(byte me)
{
    byte s, other;
    for (s : 1 .. STEPS) {
        if
        :: s == CALLS + 1 ->
            /* Close the queues, and open them for the second communicator. A rank then forgets its
             * live posts, so it must wait until all ranks have closed. */
            close_count++;
#ifndef BUG_EARLY_REUSE
            close_count == RANKS || has_fault;
#endif
            if
            :: has_fault -> goto stop
            :: else
            fi
        :: else
        fi;
        if
        :: POSTS(me, s) && s == CALLS && POSTS(me, s - SLOTS) ->
            if
#ifdef BUG_NO_RETIRE
            :: post()
#else
            :: ALL_DONE(s - SLOTS) -> post()
#endif
            :: writer[s] != ALL ->
                queue[me].overflow_fingerprint = FINGERPRINT;
                queue[me].overflow_step = s
            :: has_fault -> goto stop
            fi
        :: POSTS(me, s) && !(s == CALLS && POSTS(me, s - SLOTS)) -> post()
        :: else
        fi;
        for (other : 0 .. RANKS - 1) {
            if
            :: other != me && POSTS(other, s) && READS(me, s) -> read()
            :: else
            fi
        }
        queue[me].finished = s
    }
stop:
    skip
}

init
{
    byte s;
    atomic {
        for (s : 1 .. STEPS) {
            if
            :: writer[s] = 0; readers[s] = ALL
            :: writer[s] = 2; readers[s] = 0
            :: writer[s] = ALL; readers[s] = ALL
            fi
        }
        if
        :: disagrees = true
        :: skip
        fi;
        run rank(0); run rank(1); run rank(2)
    }
}
