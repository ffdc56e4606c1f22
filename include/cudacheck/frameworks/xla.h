/* What TensorFlow and JAX share through XLA. */
#pragma once

#include "cudacheck/model/consumer.h"

/* The message with which XLA, and TensorFlow before it, refuses a cuDNN. */
const char *xla_cudnn_symptom(Arena *arena, const Consumer *consumer, Version loaded);
