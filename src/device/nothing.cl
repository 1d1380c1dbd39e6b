KERNEL nothing(long unused) {}
