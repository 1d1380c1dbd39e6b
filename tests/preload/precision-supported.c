/* Answers for clblast::PrecisionSupported<T>, which CLBlast's tests ask first: yes for half, which the stand-in
 * provides, and no for the rest, which would only test CLBlast. */
#include <stdbool.h>

#define ANSWER(type, answer) \
    bool _ZN7clblast18PrecisionSupportedI##type##EEbRKNS_6DeviceE(const void *device) { return (void)device, answer; }

ANSWER(t, true)
ANSWER(f, false)
ANSWER(d, false)
ANSWER(St7complexIfE, false)
ANSWER(St7complexIdE, false)
