// Adds up the sums of `team` items, a power of two, in the one whose `place` is 0. Team-mates are `apart` items from
// each other.
INLINE floats across_team(floats mine, local floats *shared, int team, int place, int apart) {
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[ITEM] = mine;
    for (int left = team / 2; left > 0; left /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (place < left) shared[ITEM] += shared[ITEM + left * apart];
    }
    mine = shared[ITEM];
#endif
    return mine;
}
