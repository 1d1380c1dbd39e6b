//! Structs that the host fills and a kernel reads. Each is stated once, in Rust, and gives its own OpenCL C text.

/// A type that has the same layout in Rust and in OpenCL C.
pub trait Shared: bytemuck::Pod {
    /// How OpenCL C declares a field of this type called `name`.
    fn field(name: &str) -> String;

    /// Adds the typedefs that the type needs, unless they are there already.
    fn declare(_typedefs: &mut Vec<String>) {}
}

macro_rules! scalars {
    ($($rust:ty => $c:literal),*) => {$(
        impl Shared for $rust {
            fn field(name: &str) -> String {
                format!("{} {name}", $c)
            }
        }
    )*};
}

scalars!(i32 => "int", i64 => "long", u64 => "ulong", f32 => "float");

impl<T: Shared, const N: usize> Shared for [T; N] {
    fn field(name: &str) -> String {
        T::field(&format!("{name}[{N}]"))
    }

    fn declare(typedefs: &mut Vec<String>) {
        T::declare(typedefs);
    }
}

/// Defines a [`Shared`] struct. `Pod` refuses padding, so no compiler can lay it out differently.
macro_rules! kernel_struct {
    ($(#[$about:meta])* $visible:vis struct $name:ident {
        $($(#[$field_about:meta])* $field_visible:vis $field:ident: $ty:ty,)*
    }) => {
        $(#[$about])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        $visible struct $name {
            $($(#[$field_about])* $field_visible $field: $ty,)*
        }

        impl $crate::kernel_struct::Shared for $name {
            fn field(name: &str) -> String {
                format!("{} {name}", stringify!($name))
            }

            fn declare(typedefs: &mut Vec<String>) {
                $(<$ty as $crate::kernel_struct::Shared>::declare(typedefs);)*
                let fields = [$(<$ty as $crate::kernel_struct::Shared>::field(stringify!($field))),*].join("; ");
                let typedef = format!("typedef struct {{ {fields}; }} {};\n", stringify!($name));
                if !typedefs.contains(&typedef) {
                    typedefs.push(typedef);
                }
            }
        }
    };
}

pub(crate) use kernel_struct;

#[cfg(test)]
mod tests {
    use super::*;

    kernel_struct! { struct Inner { sizes: [i32; 2], } }
    kernel_struct! { struct Outer { first: Inner, others: [Inner; 3], scale: f32, } }

    #[test]
    fn a_struct_is_declared_after_its_parts_and_each_part_once() {
        let mut typedefs = Vec::new();
        Outer::declare(&mut typedefs);
        let inner = "typedef struct { int sizes[2]; } Inner;\n";
        assert_eq!(typedefs, [inner, "typedef struct { Inner first; Inner others[3]; float scale; } Outer;\n"]);
    }
}
