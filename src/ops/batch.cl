// A batch whose members each have their own offsets and scalars comes with a list of them. Others have none.

INLINE long offset_of(global const Member *members, long member, int operand) {
    return members ? members[member].offsets[operand] : 0;
}
