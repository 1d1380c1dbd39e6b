// A GPU's team is neighbouring items, which are on neighbouring words. See teams.cl.

// Written out, so that every index is a constant.
#define ADVANCE(at, loops, number)                                                                             \
    do {                                                                                                       \
        long rest_ = number;                                                                                   \
        ALONG(at, loops, 0) ALONG(at, loops, 1) ALONG(at, loops, 2) ALONG(at, loops, 3)                        \
        ALONG(at, loops, 4) ALONG(at, loops, 5) ALONG(at, loops, 6) ALONG(at, loops, 7)                        \
    } while (0)
#define ALONG(at, loops, depth) if (depth < loops.rank) at += STEP_OF(loops, depth, rest_);

#define TEAM(args) args.teams.size
#define MEMBER(args) (ITEM & (TEAM(args) - 1))
#define EACH_TASK(task, args) const long task = GROUP_NUMBER(args) * args.teams.share + (uint)ITEM / TEAM(args);
#define NEXT_TASK return

// A butterfly, which `combine` has to be commutative for. All items of the group take part. Whatever one has read
// before, another may overwrite afterwards.
#define ACROSS_TEAM(type, mine, combine, shared, args)                                                         \
    for (int apart_ = 1; apart_ < TEAM(args); apart_ *= 2) {                                                   \
        shared[ITEM] = mine;                                                                                   \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                                   \
        type other_ = shared[ITEM ^ apart_];                                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
        mine = combine(mine, other_);                                                                          \
    }

#if OP_AXPBY
// It has four inputs, and more of each would spill on Intel's GPUs.
#define HELD 2
#define EACH_HELD(f) f(0), f(1)
#else
#define HELD 4
#define EACH_HELD(f) f(0), f(1), f(2), f(3)
#endif
// Neighbouring items then read neighbouring elements.
#define LOOSE 1
#define AHEAD 0

// This decides the order of a sum, so it does not depend on where the buffers lie in memory.
#define IS_QUICK(type, at, inc) (inc == 0 || (inc == 1 && shift_of(at, BYTES(type)) == 0))
#if ALIGNED_BUFFERS
#define LOAD_QUICK LOAD_ALIGNED
#define STORE_QUICK(type, v, p, streams) STORE_ALIGNED(type)(v, p)
#else
#define LOAD_QUICK(type) LOAD_EACH_LANE
#define LOAD_EACH_LANE(p) vload8(0, p)
#define STORE_QUICK(type, v, p, streams) vstore8(v, 0, p)
#endif
#define CAN_STREAM(p) false
#define FETCH(type, p)
#define FETCH_AHEAD(type, p)
