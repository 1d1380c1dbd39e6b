//! CLBlast's half-precision routines, under their C names and their mangled C++ names, translated onto halfcl.
//!
//! Preloaded, or linked before `-lclblast`, it takes those routines over and leaves the other precisions to CLBlast.

#![allow(non_snake_case)]

/// Keeps an item where the C++ names are right: they spell `size_t` as `unsigned long`, in the Itanium ABI.
macro_rules! with_cpp_names {
    ($item:item) => {
        #[cfg(all(unix, target_pointer_width = "64"))]
        $item
    };
}

/// Exports a routine under its C name and its C++ name. The parameters are those before the queue and the event, and
/// the body records the work in `call`. `also` gives a second C name with one more parameter, as in C++.
macro_rules! routine {
    ($name:ident $parameters:tt = $mangled:literal => |$call:ident| $body:expr) => {
        routine!(@define [no_mangle] $name $parameters () $call $body);
        with_cpp_names!(const _: () = {
            routine!(@define [export_name = $mangled] $name $parameters () $call $body);
        };);
    };
    ($name:ident $parameters:tt also $longer:ident $last:tt = $mangled:literal => |$call:ident| $body:expr) => {
        routine!(@define [no_mangle] $name $parameters () $call $body);
        routine!(@define [no_mangle] $longer $parameters $last $call $body);
        with_cpp_names!(const _: () = {
            routine!(@define [export_name = $mangled] $name $parameters $last $call $body);
        };);
    };
    (@define [$($naming:tt)*] $name:ident ($($parameter:ident: $ty:ty),*) ($($last:tt)*) $call:ident $body:expr) => {
        #[unsafe($($naming)*)]
        pub unsafe extern "C" fn $name(
            $($parameter: $ty,)* queue: *const cl_command_queue, event: *mut cl_event, $($last)*
        ) -> i32 {
            // SAFETY: the caller passes live objects, as CLBlast requires.
            unsafe { $crate::handles::enqueue(queue, event, |$call| $body) }
        }
    };
}

mod arguments;
mod clear_cache;
mod extensions;
mod handles;
mod level1;
mod level2;
mod level3;
mod status;
