//! Runs code in the default floating-point state, whatever the caller has set.
//!
//! Rust, and the OpenCL compilers that run on the calling thread, assume round to nearest, no flushing and no
//! traps. Between the caller's state and that one there is only integer code and assembly.

/// Runs `work` in the default state, then restores the caller's state and flags.
#[inline]
pub fn with_default_state<T>(work: impl FnOnce() -> T) -> T {
    let _restore_on_drop = state::Saved::enter();
    apart(work)
}

/// The same for `work` that calls no driver. On x86, Rust's own code leaves the x87 unit alone, and looking at that
/// unit's state would take longer than converting a hundred floats.
#[inline]
pub fn with_default_state_for_rust<T>(work: impl FnOnce() -> T) -> T {
    let _restore_on_drop = state::SavedForRust::enter();
    apart(work)
}

/// The call keeps the optimiser from moving arithmetic across a switch of state.
#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Whether this thread may trap on a floating-point exception. Where that cannot be told, it may.
pub fn has_traps() -> bool {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    return state::Saved::enter().has_traps();
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    true
}

/// `fegetenv` and `fesetenv` would take longer than converting a thousand floats, so only what differs is set.
#[cfg(target_arch = "x86_64")]
mod state {
    use std::arch::asm;

    const SSE_DEFAULT: u32 = 0x1f80;
    const SSE_FLAGS: u32 = 0x3f;
    /// Windows keeps the unit at the precision of a double.
    const X87_DEFAULT: u16 = if cfg!(windows) { 0x027f } else { 0x037f };
    /// The exception flags and their summary bits.
    const X87_FLAGS: u16 = 0x80ff;

    /// The control and status register of the vector unit.
    #[derive(Clone, Copy, PartialEq)]
    struct Sse(u32);

    impl Sse {
        #[inline]
        fn read() -> Self {
            let mut now = 0;
            // SAFETY: stores the register to a variable of its size.
            unsafe { asm!("stmxcsr [{}]", in(reg) &mut now, options(nostack)) };
            Self(now)
        }

        #[inline]
        fn write(self) {
            // SAFETY: the value is the default or was read from the register.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &self.0, options(nostack)) };
        }
    }

    #[derive(Clone, Copy, PartialEq)]
    struct X87 {
        control: u16,
        flags: u16,
    }

    impl X87 {
        #[inline]
        fn read() -> Self {
            let (mut control, mut status) = (0u16, 0u16);
            // SAFETY: stores two registers to two variables of their sizes.
            unsafe { asm!("fnstcw [{}]", "fnstsw [{}]", in(reg) &mut control, in(reg) &mut status, options(nostack)) };
            Self { control, flags: status & X87_FLAGS }
        }

        #[inline]
        fn change_to(self, wanted: Self) {
            if self != wanted {
                let mut environment = [0u16; 14];
                // SAFETY: the x87 environment has 28 bytes.
                unsafe { asm!("fnstenv [{}]", in(reg) &mut environment, options(nostack)) };
                environment[0] = wanted.control;
                environment[2] = environment[2] & !X87_FLAGS | wanted.flags;
                // SAFETY: only the control word and the flags differ from what was stored.
                unsafe { asm!("fldenv [{}]", in(reg) &environment, options(nostack)) };
            }
        }
    }

    pub struct SavedForRust(Sse);

    impl SavedForRust {
        #[inline]
        pub fn enter() -> Self {
            let caller = Sse::read();
            // Raised flags stay, which spares the common caller any switch.
            let wanted = Sse(SSE_DEFAULT | caller.0 & SSE_FLAGS);
            if caller != wanted {
                wanted.write();
            }
            Self(caller)
        }
    }

    impl Drop for SavedForRust {
        #[inline]
        fn drop(&mut self) {
            // Reading the register, to see whether it has changed, takes 4 ns longer on Zen 3.
            self.0.write();
        }
    }

    pub struct Saved {
        sse: SavedForRust,
        x87: X87,
    }

    impl Saved {
        #[inline]
        pub fn enter() -> Self {
            let x87 = X87::read();
            if x87.control != X87_DEFAULT {
                x87.change_to(X87 { control: X87_DEFAULT, flags: 0 });
            }
            Self { sse: SavedForRust::enter(), x87 }
        }

        /// The default masks every exception.
        pub fn has_traps(&self) -> bool {
            let SavedForRust(Sse(caller)) = self.sse;
            caller & SSE_DEFAULT != SSE_DEFAULT
        }
    }

    impl Drop for Saved {
        #[inline]
        fn drop(&mut self) {
            X87::read().change_to(self.x87);
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod state {
    use std::arch::asm;

    pub type SavedForRust = Saved;

    pub struct Saved {
        control: u64,
        flags: u64,
    }

    impl Saved {
        #[inline]
        pub fn enter() -> Self {
            let (control, flags);
            // SAFETY: reads two registers and sets the default control word, which is 0.
            unsafe {
                asm!("mrs {}, fpcr", "mrs {}, fpsr", "msr fpcr, xzr", out(reg) control, out(reg) flags,
                     options(nostack));
            }
            Self { control, flags }
        }

        pub fn has_traps(&self) -> bool {
            const TRAP_ENABLES: u64 = 0x9f00;
            self.control & TRAP_ENABLES != 0
        }
    }

    impl Drop for Saved {
        #[inline]
        fn drop(&mut self) {
            // SAFETY: writes back what `enter` read.
            unsafe {
                asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) self.control, in(reg) self.flags, options(nostack));
            }
        }
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod state {
    use libc::c_int;

    /// Larger than any C library's `fenv_t`.
    pub struct Saved([u64; 16]);
    pub type SavedForRust = Saved;

    unsafe extern "C" {
        fn feholdexcept(saved: *mut u64) -> c_int;
        fn fesetround(mode: c_int) -> c_int;
        fn fesetenv(saved: *const u64) -> c_int;
    }

    impl Saved {
        pub fn enter() -> Self {
            const TO_NEAREST: c_int = 0;
            let mut saved = [0; 16];
            // SAFETY: `saved` has room for the state.
            unsafe {
                feholdexcept(saved.as_mut_ptr());
                fesetround(TO_NEAREST);
            }
            Self(saved)
        }
    }

    impl Drop for Saved {
        fn drop(&mut self) {
            // SAFETY: restores what `feholdexcept` saved.
            unsafe { fesetenv(self.0.as_ptr()) };
        }
    }
}
