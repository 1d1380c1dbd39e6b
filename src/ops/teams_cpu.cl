// A processor's team is one item. See teams.cl.

#define ADVANCE(at, loops, number)                                                                             \
    NO_UNROLL for (long rest_ = number, depth_ = 0; depth_ < loops.rank; depth_++) at += STEP_OF(loops, depth_, rest_)

#define EACH_TASK(task, args)                                                                                  \
    NO_UNROLL for (long task = GROUP_NUMBER(args) * args.teams.share,                                          \
                        end_ = min(task + args.teams.share, args.teams.tasks); task < end_; task++)
#define NEXT_TASK continue
#define TEAM(args) 1
#define MEMBER(args) 0
#define ACROSS_TEAM(type, mine, combine, shared, args)

// A cache line of halves.
#define HELD 2
#define EACH_HELD(f) f(0), f(1)
#define LOOSE W
// In elements.
#define AHEAD 1024

#define IS_QUICK(type, at, inc) ((ulong)(inc) <= 1)
#define LOAD_QUICK LOAD_WHOLE
#define STORE_QUICK(type, v, p, streams)                                                                       \
    (streams ? (void)(STREAM(v, (global VECTOR(BITS(type)) *)(p))) : (void)JOIN(store_whole_, BITS(type))(v, p))
#define CAN_STREAM(p) (BUILTINS && (size_t)(p) % 64 == 0)
#define FETCH(type, p) UNROLL for (int j_ = 0; j_ < BYTES(type); j_ += 2) PREFETCH((global const uchar *)(p) + 32 * j_)

// A core reads several streams faster than one. So while it works through a block of four pages in order, it asks for
// the pages of the next block side by side.
INLINE void fetch_next_block(global const uchar *p) {
    const size_t page = 4096, pages = 4, within = (size_t)p % (pages * page), line = within / 64;
    PREFETCH(p - within + (pages + line % pages) * page + line / pages * 64);
}

#define FETCH_AHEAD(type, p)                                                                                   \
    UNROLL for (int j_ = 0; j_ < BYTES(type); j_ += 2) fetch_next_block((global const uchar *)(p) + 32 * j_)
