// Prints the version, if the header and the library agree on it.
#include <halfcl.h>

#include <iostream>
#include <string>

int main() {
    const std::string parts = std::to_string(HALFCL_VERSION_MAJOR) + "." + std::to_string(HALFCL_VERSION_MINOR) + "." +
                              std::to_string(HALFCL_VERSION_PATCH);
    if (parts != HALFCL_VERSION || parts != halfcl_version()) return 1;
    std::cout << parts << "\n";
}
