// A batch whose members each have their own offsets and scalars comes with a list of them. Others have none.

// A product's member, for use under a flag from the host that says that there is a list. Mesa 26's llvmpipe also reads
// it when that branch is not taken, so without a list it is somewhere that can be read. The output `cs` has to be in
// scope.
#define LISTED_MEMBER(members, member) (*(members ? members + (member) : (global const Member *)cs))

// How far a member of any other batch is from the first. A nested batch jumps after each period.
INLINE long strided_offset(long member, long stride, int period, long jump) {
    return member * stride + (period ? (uint)member / (uint)period * jump : 0);
}
