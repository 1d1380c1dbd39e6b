//! CLBlast's half-precision routines, under their C names and their mangled C++ names, translated onto halfcl.
//!
//! Preloaded, or linked before `-lclblast`, it takes those routines over and leaves the other precisions to CLBlast.

#![allow(non_snake_case)]

/// Exports a routine under its C name and, if one is given, its C++ name. The parameters are those before the queue
/// and the event, and the body is halfcl's routine with its arguments between the handle and the wait list.
macro_rules! routine {
    ($name:ident $parameters:tt $(= $mangled:literal)? => $body:ident $arguments:tt) => {
        routine!(@define [no_mangle] $name $parameters $body $arguments);
        $(const _: () = {
            routine!(@define [export_name = $mangled] $name $parameters $body $arguments);
        };)?
    };
    (@define [$($naming:tt)*] $name:ident ($($parameter:ident: $ty:ty),*) $body:ident ($($argument:expr),*)) => {
        #[unsafe($($naming)*)]
        pub unsafe extern "C" fn $name(
            $($parameter: $ty,)* queue: *const cl_command_queue, event: *mut cl_event,
        ) -> i32 {
            // SAFETY: the caller passes live objects, as CLBlast requires.
            unsafe {
                $crate::handles::on_queue(queue, |handle| Ok($body(handle, $($argument,)* 0, std::ptr::null(), event)))
            }
        }
    };
}

mod arguments;
mod extensions;
mod handles;
mod level1;
mod level2;
mod level3;
mod status;
