// The rules: facts in, findings out. plan.cpp lists them in order; profiles/manual.toml explains them.
#pragma once

#include "analyzers/situation.h"

namespace linkmend::rule {

// Before a run, and again after a failed one.
Findings rejected_switch(const Situation& situation);
Findings foreign_flag(const Situation& situation);
Findings response_file_encoding(const Situation& situation);
Findings foreign_module(const Situation& situation);
Findings missing_routine_directive(const Situation& situation);
Findings partial_link(const Situation& situation);
Findings wrong_compiler(const Situation& situation);
Findings misplaced_device_link(const Situation& situation);
Findings shared_device_code(const Situation& situation);
Findings missing_offload_flag(const Situation& situation);
Findings device_allocation(const Situation& situation);
Findings missing_gpu_target(const Situation& situation);
Findings gpu_target(const Situation& situation);
Findings default_device_target(const Situation& situation);
Findings device_cf_protection(const Situation& situation);
Findings device_library(const Situation& situation);
Findings lost_kernels(const Situation& situation);
Findings mixed_offload_models(const Situation& situation);
Findings device_stack_protector(const Situation& situation);
Findings missing_device_symbol(const Situation& situation);
Findings name_mismatch(const Situation& situation);
Findings duplicate_device_symbol(const Situation& situation);
Findings foreign_object(const Situation& situation);
Findings compiler_changed(const Situation& situation);
Findings old_cuda_runtime(const Situation& situation);
Findings cuda_version(const Situation& situation);
Findings explicit_cudadevrt(const Situation& situation);
Findings c_main(const Situation& situation);
Findings missing_runtime(const Situation& situation);
Findings uncompiled_directives(const Situation& situation);
Findings mixed_mpi(const Situation& situation);
Findings missing_device_link(const Situation& situation);

// After a compile that succeeded.
Findings dropped_device_code(const Command& command, std::string_view output);

// After a link, and in `linkmend check`.
Findings audit_placeholders(const Audit& audit);
Findings audit_gpu_target(const Audit& audit);
Findings audit_lost_kernels(const Audit& audit);
Findings audit_duplicate_device_symbol(const Audit& audit);
Findings audit_mixed_mpi(const Audit& audit);
Findings audit_two_openmp_runtimes(const Audit& audit);
Findings audit_missing_library(const Audit& audit);
Findings audit_undefined_symbol(const Audit& audit);

}  // namespace linkmend::rule
