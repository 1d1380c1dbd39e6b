// One member of a batch: where its two inputs and its output are, and its scalars.
typedef struct {
    long offset[3];
    float alpha, beta;
} Member;

// Without a list, every member has the given scalars and no offsets. `swapped` exchanges the two inputs.
INLINE Member member_of(global const Member *members, long index, bool swapped, float alpha, float beta) {
    Member member = {{0, 0, 0}, alpha, beta};
    if (members) {
        member = members[index];
        member.offset[0] = members[index].offset[swapped];
        member.offset[1] = members[index].offset[!swapped];
    }
    return member;
}
