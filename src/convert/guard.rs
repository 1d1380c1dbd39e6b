//! Runs code in the default floating-point state, whatever the caller has set.
//!
//! Rust, and the OpenCL compilers that run on the calling thread, assume round to nearest, no flushing and no
//! traps. Between the caller's state and that one there is only integer code and assembly.

/// Runs `work` in the default state, then restores the caller's state and flags.
#[inline]
pub fn with_default_state<T>(work: impl FnOnce() -> T) -> T {
    // The call keeps the optimiser from moving arithmetic across the switch.
    #[inline(never)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let _restore_on_drop = state::Saved::enter();
    apart(work)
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
    const X87_DEFAULT: u16 = 0x037f;
    /// The exception flags and their summary bits.
    const X87_FLAGS: u16 = 0x80ff;

    #[derive(Default)]
    struct Registers {
        sse: u32,
        x87_control: u16,
        x87_flags: u16,
    }

    impl Registers {
        #[inline]
        fn read() -> Self {
            let mut now = Self::default();
            // SAFETY: stores three registers to three fields of their sizes.
            unsafe {
                asm!("stmxcsr [{}]", "fnstcw [{}]", "fnstsw [{}]", in(reg) &mut now.sse,
                     in(reg) &mut now.x87_control, in(reg) &mut now.x87_flags, options(nostack));
            }
            now.x87_flags &= X87_FLAGS;
            now
        }

        #[inline]
        fn change_to(&self, wanted: &Self) {
            if self.sse != wanted.sse {
                // SAFETY: the value is the default or was read from the register.
                unsafe { asm!("ldmxcsr [{}]", in(reg) &wanted.sse, options(nostack)) };
            }
            if (self.x87_control, self.x87_flags) != (wanted.x87_control, wanted.x87_flags) {
                let mut environment = [0u16; 14];
                // SAFETY: the x87 environment has 28 bytes.
                unsafe { asm!("fnstenv [{}]", in(reg) &mut environment, options(nostack)) };
                environment[0] = wanted.x87_control;
                environment[2] = environment[2] & !X87_FLAGS | wanted.x87_flags;
                // SAFETY: only the control word and the flags differ from what was stored.
                unsafe { asm!("fldenv [{}]", in(reg) &environment, options(nostack)) };
            }
        }
    }

    pub struct Saved(Registers);

    impl Saved {
        #[inline]
        pub fn enter() -> Self {
            let caller = Registers::read();
            // Raised flags stay, which spares the common caller any switch.
            let sse = SSE_DEFAULT | caller.sse & SSE_FLAGS;
            let x87_flags = if caller.x87_control == X87_DEFAULT { caller.x87_flags } else { 0 };
            caller.change_to(&Registers { sse, x87_control: X87_DEFAULT, x87_flags });
            Self(caller)
        }

        /// The default masks every exception.
        pub fn has_traps(&self) -> bool {
            self.0.sse & SSE_DEFAULT != SSE_DEFAULT
        }
    }

    impl Drop for Saved {
        #[inline]
        fn drop(&mut self) {
            Registers::read().change_to(&self.0);
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod state {
    use std::arch::asm;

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
