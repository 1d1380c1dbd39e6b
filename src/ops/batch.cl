// A batch whose members each have their own offsets and scalars comes with a list of them. Others have none.

INLINE long offset_of(global const Member *members, long member, int operand) {
    return members ? members[member].offsets[operand] : 0;
}

// How far a member of any other batch is from the first. A nested batch jumps after each period.
INLINE long strided_offset(long member, long stride, int period, long jump) {
    return member * stride + (period ? (uint)member / (uint)period * jump : 0);
}
