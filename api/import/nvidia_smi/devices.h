/* The output of `nvidia-smi -L`: a line for each card, and under it one for each MIG slice. */
#ifndef API_NVIDIA_SMI_DEVICES_H
#define API_NVIDIA_SMI_DEVICES_H

#include <fedplan/context.h>

typedef struct api_smi_device {
    int64_t card;     /* its number, or that of the card that it is a slice of */
    const char *name; /* a card's model, or a slice's type */
    const char *uuid; /* or NULL */
    bool is_slice;
} api_smi_device;

typedef struct api_smi_devices {
    api_smi_device *items;
    size_t count;
} api_smi_devices;

/* Reads such lines and blanks them out, so that a table in the same text can be read next. */
fp_status api_smi_take_devices(api_smi_devices *devices, char *text, fp_context *context);

#endif
