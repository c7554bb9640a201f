/* Template, for scalars only: the parts of a job that are done at both widths, one output texel at
 * a time. `rank` is the texture's, and should be a constant. */

/* Runs a formula step's code at index coordinates `at`, and gives one value per axis. */
ATX_COLD void ATX_R(interpret)(const atx_formulas *formulas, const atx_step *step,
                               const atx_real *at, atx_real *values) {
    atx_real stack[ATX_MAX_STACK] = {0};
    int top = -1, number = step->formula.numbers;
    for (int pc = step->formula.code; pc < step->formula.code_end; pc++) {
        const int op = formulas->code[pc];
        if (op == ATX_OP_NUMBER) {
            stack[++top] = ATX_R(number)(formulas, number++);
        } else if (op < ATX_OP_POWER_BY) {
            stack[++top] = ATX_R(variable)(op, at[atx_op_axis(op)], formulas);
        } else if (op == ATX_OP_POWER_BY) {
            stack[top] = ATX_R(power_by)(stack[top], atx_op_exponent(formulas->code[++pc]));
        } else {
            const atx_real last = stack[top];
            top -= atx_op_is_binary(op);
            stack[top] = ATX_R(operate)(op, stack[top], last);
        }
    }
    for (int a = 0; a <= top; a++)
        values[a] = stack[a];
}

/* A field's components at index coordinates `at`. */
ATX_FN void ATX_R(read_field)(const atx_view *field, int rank, const atx_f64 *at, atx_f64 *values) {
    atx_form form = field->form;
    form.rank = rank;
    atx_spot spots[ATX_VIEW_RANK];
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        spots[a] = ATX_R(from_wide_spot)(atx_f64_split(at[a], ATX_INDEX, 0, &field->axis[a]));
    ATX_R(settle_all)(field, form, spots);
    for (int c = 0; c < rank; c++)
        values[c] = ATX_R(read)(field, form, spots, c);
}

/* Component `a` of the job's vector at `index`. */
ATX_FN atx_real ATX_R(job_vector)(const atx_job *job, const atx_chain *chain, int rank,
                                  const atx_i32 *index, int a) {
    const atx_type type = ATX_BY_WIDTH(ATX_F32, job->vectors.type);
    if (job->vectors.data) {
        const char *at = atx_grid_address(&job->vectors, index) + a * job->vectors.channel_stride;
        return ATX_R(unpack)(atx_load_bits(at, atx_type_bytes(type)), type);
    }
    const atx_view *field = &chain->step[0].field;
    const atx_form form = {rank, type, rank, ATX_NEAREST, field->form.storage};
    const atx_i32 texel[ATX_JOB_RANK] = {job->origin[0] + index[0], job->origin[1] + index[1],
                                         job->origin[2] + index[2]};
    return ATX_R(texel)(field, form, texel, a);
}

/* Samples the source at the spots, and writes the output texel at `index`. */
ATX_FN void ATX_R(job_write)(const atx_job *job, atx_form form, atx_type type, atx_spot *spots,
                             const atx_i32 *index) {
    char *to = atx_grid_address(&job->output, index);
    ATX_R(settle_all)(&job->source, form, spots);
    for (atx_i32 c = 0; c < form.channels; c++) {
        const atx_real value = ATX_R(read)(&job->source, form, spots, c);
        atx_store_bits(to + c * job->output.channel_stride, atx_type_bytes(type),
                       ATX_R(pack)(value, type));
    }
}
