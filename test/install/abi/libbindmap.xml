<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libbindmap.so.0'>
  <elf-function-symbols>
    <elf-symbol name='bindmap_choose_active' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_cpu_kind' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_cpus' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_create_pmix' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_device_slice' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_form' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_free' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_gpus' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_index' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_last_error' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_level_name' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_local_rank' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_locality' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_lupid' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_address' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_count' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_count_under' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_index' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_is_uniform' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_kind' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_kind_count' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_machine_levels' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_mask' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_nic' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_count' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_leader' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_name' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_ranks' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_size' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_object_ranks' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_places_bind' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_places_count' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_places_create' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_places_free' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_places_mask' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_places_omp' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_pop_binding' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_push_binding' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_rank' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_segment_error' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_size' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_strerror' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_upid' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_upid_rank' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_version' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='pmix_create.c' language='LANG_C11'>
    <function-decl name='bindmap_create_pmix' mangled-name='bindmap_create_pmix' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_create_pmix@@BINDMAP_0'>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='cbbcc823' name='map'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='map.c' language='LANG_C11'>
    <typedef-decl name='bindmap_t' type-id='217df9f0' id='c109f290'/>
    <pointer-type-def type-id='c109f290' size-in-bits='64' id='b4ca791b'/>
    <pointer-type-def type-id='b4ca791b' size-in-bits='64' id='cbbcc823'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='bindmap_free' mangled-name='bindmap_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_free@@BINDMAP_0'>
      <parameter type-id='cbbcc823' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='bindmap' is-struct='yes' visibility='default' is-declaration-only='yes' id='217df9f0'/>
  </abi-instr>
  <abi-instr address-size='64' path='query.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='49ef3ffd' size-in-bits='1024' id='a14403f5'>
      <subrange length='16' type-id='f0981eec' id='848d0938'/>
    </array-type-def>
    <class-decl name='cpu_set_t' size-in-bits='1024' is-struct='yes' naming-typedef-id='8037c762' visibility='default' id='1f20d231'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='__bits' type-id='a14403f5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__cpu_mask' type-id='f0981eec' id='49ef3ffd'/>
    <typedef-decl name='cpu_set_t' type-id='1f20d231' id='8037c762'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='c109f290' const='yes' id='4166c1a0'/>
    <pointer-type-def type-id='4166c1a0' size-in-bits='64' id='7ec2ac3e'/>
    <pointer-type-def type-id='8037c762' size-in-bits='64' id='d74a6869'/>
    <function-decl name='bindmap_size' mangled-name='bindmap_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_size@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_rank' mangled-name='bindmap_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_rank@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_node_count' mangled-name='bindmap_node_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node_count@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_node' mangled-name='bindmap_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_local_rank' mangled-name='bindmap_local_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_local_rank@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_node_size' mangled-name='bindmap_node_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node_size@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='node'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_node_leader' mangled-name='bindmap_node_leader' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node_leader@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='node'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_node_name' mangled-name='bindmap_node_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node_name@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='node'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='bindmap_machine' mangled-name='bindmap_machine' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='node'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='bindmap_node_ranks' mangled-name='bindmap_node_ranks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node_ranks@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='node'/>
      <parameter type-id='7292109c' name='ranks'/>
      <parameter type-id='95e97e5e' name='capacity'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_object_ranks' mangled-name='bindmap_object_ranks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_object_ranks@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='node'/>
      <parameter type-id='9f5aa731' name='level'/>
      <parameter type-id='95e97e5e' name='index'/>
      <parameter type-id='7292109c' name='ranks'/>
      <parameter type-id='95e97e5e' name='capacity'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_index' mangled-name='bindmap_index' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_index@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='9f5aa731' name='level'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_locality' mangled-name='bindmap_locality' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_locality@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='95e97e5e' name='other'/>
      <return type-id='9f5aa731'/>
    </function-decl>
    <function-decl name='bindmap_cpu_kind' mangled-name='bindmap_cpu_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_cpu_kind@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_cpus' mangled-name='bindmap_cpus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_cpus@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='7292109c' name='cpus'/>
      <parameter type-id='95e97e5e' name='capacity'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_mask' mangled-name='bindmap_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_mask@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='d74a6869' name='set'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_segment_error' mangled-name='bindmap_segment_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_segment_error@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='upid.c' language='LANG_C11'>
    <enum-decl name='bindmap_form_t' naming-typedef-id='dba45709' id='12019625'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='BINDMAP_FORM_DIRECT' value='0'/>
      <enumerator name='BINDMAP_FORM_OFFSET' value='1'/>
      <enumerator name='BINDMAP_FORM_STRIDE' value='2'/>
      <enumerator name='BINDMAP_FORM_BLOCK_STRIDE' value='3'/>
      <enumerator name='BINDMAP_FORM_LUT' value='4'/>
      <enumerator name='BINDMAP_FORM_MLUT' value='5'/>
    </enum-decl>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='bindmap_upid_t' size-in-bits='192' is-struct='yes' naming-typedef-id='f5ebd847' visibility='default' id='c1994b8e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='job' type-id='c1c22e6c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rank' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='bindmap_form_t' type-id='12019625' id='dba45709'/>
    <typedef-decl name='bindmap_upid_t' type-id='c1994b8e' id='f5ebd847'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='128' id='c1c22e6c'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <pointer-type-def type-id='dba45709' size-in-bits='64' id='bc26fcca'/>
    <pointer-type-def type-id='f5ebd847' size-in-bits='64' id='a2fb73a4'/>
    <qualified-type-def type-id='f5ebd847' const='yes' id='5bcf0a57'/>
    <pointer-type-def type-id='5bcf0a57' size-in-bits='64' id='03ed82c7'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <function-decl name='bindmap_lupid' mangled-name='bindmap_lupid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_lupid@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='bindmap_upid' mangled-name='bindmap_upid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_upid@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='a2fb73a4' name='upid'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_upid_rank' mangled-name='bindmap_upid_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_upid_rank@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='03ed82c7' name='upid'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_form' mangled-name='bindmap_form' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_form@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='bc26fcca' name='form'/>
      <parameter type-id='78c01427' name='bytes'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='active.c' language='LANG_C11'>
    <function-decl name='bindmap_choose_active' mangled-name='bindmap_choose_active' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_choose_active@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='9f5aa731' name='level'/>
      <parameter type-id='95e97e5e' name='per_object'/>
      <parameter type-id='7292109c' name='index'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='binding.c' language='LANG_C11'>
    <function-decl name='bindmap_push_binding' mangled-name='bindmap_push_binding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_push_binding@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='9f5aa731' name='level'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_pop_binding' mangled-name='bindmap_pop_binding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_pop_binding@@BINDMAP_0'>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='devices.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='192' id='6653bb13'>
      <subrange length='24' type-id='f0981eec' id='fdd3342b'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='384' id='36d7f119'>
      <subrange length='48' type-id='f0981eec' id='8f6d2a81'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eec' id='b10be967'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='95e97e5e' size-in-bits='288' id='e415235d'>
      <subrange length='9' type-id='f0981eec' id='12e4273c'/>
    </array-type-def>
    <class-decl name='bindmap_device_t' size-in-bits='1536' is-struct='yes' naming-typedef-id='ed4c0235' visibility='default' id='af8b2388'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pci' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='36d7f119' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='uuid' type-id='59daf3ef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='vendor' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='number' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='is_near' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1184'>
        <var-decl name='sharer' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='sharers' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1248'>
        <var-decl name='reserved' type-id='e415235d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='bindmap_device_t' type-id='af8b2388' id='ed4c0235'/>
    <pointer-type-def type-id='ed4c0235' size-in-bits='64' id='9dc28d9e'/>
    <qualified-type-def type-id='ed4c0235' const='yes' id='b738dfe5'/>
    <pointer-type-def type-id='b738dfe5' size-in-bits='64' id='3d8852dd'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <function-decl name='bindmap_gpus' mangled-name='bindmap_gpus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_gpus@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='ranks_per_gpu'/>
      <parameter type-id='95e97e5e' name='max_ranks'/>
      <parameter type-id='9dc28d9e' name='gpus'/>
      <parameter type-id='95e97e5e' name='capacity'/>
      <parameter type-id='7292109c' name='count'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_nic' mangled-name='bindmap_nic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_nic@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='9dc28d9e' name='nic'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_device_slice' mangled-name='bindmap_device_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_device_slice@@BINDMAP_0'>
      <parameter type-id='3d8852dd' name='device'/>
      <parameter type-id='9da381c4' name='units'/>
      <parameter type-id='cb785ebf' name='offset'/>
      <parameter type-id='cb785ebf' name='count'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='threads.c' language='LANG_C11'>
    <typedef-decl name='bindmap_places_t' type-id='a3af60a5' id='5fe48e0f'/>
    <pointer-type-def type-id='5fe48e0f' size-in-bits='64' id='a9472564'/>
    <pointer-type-def type-id='a9472564' size-in-bits='64' id='c8ffb9ca'/>
    <qualified-type-def type-id='5fe48e0f' const='yes' id='dd853f5f'/>
    <pointer-type-def type-id='dd853f5f' size-in-bits='64' id='2dc2e52f'/>
    <class-decl name='bindmap_places' is-struct='yes' visibility='default' is-declaration-only='yes' id='a3af60a5'/>
    <function-decl name='bindmap_places_create' mangled-name='bindmap_places_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_places_create@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='threads'/>
      <parameter type-id='9f5aa731' name='level'/>
      <parameter type-id='95e97e5e' name='kind'/>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='c8ffb9ca' name='places'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_places_free' mangled-name='bindmap_places_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_places_free@@BINDMAP_0'>
      <parameter type-id='c8ffb9ca' name='places'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='bindmap_places_count' mangled-name='bindmap_places_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_places_count@@BINDMAP_0'>
      <parameter type-id='2dc2e52f' name='places'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_places_omp' mangled-name='bindmap_places_omp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_places_omp@@BINDMAP_0'>
      <parameter type-id='2dc2e52f' name='places'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='bindmap_places_mask' mangled-name='bindmap_places_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_places_mask@@BINDMAP_0'>
      <parameter type-id='2dc2e52f' name='places'/>
      <parameter type-id='95e97e5e' name='thread'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='d74a6869' name='set'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_places_bind' mangled-name='bindmap_places_bind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_places_bind@@BINDMAP_0'>
      <parameter type-id='2dc2e52f' name='places'/>
      <parameter type-id='95e97e5e' name='thread'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='hierarchy.c' language='LANG_C11'>
    <enum-decl name='bindmap_core_type_t' naming-typedef-id='451cf087' id='fcc1eb0b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='BINDMAP_CORE_UNKNOWN' value='0'/>
      <enumerator name='BINDMAP_CORE_PERFORMANCE' value='1'/>
      <enumerator name='BINDMAP_CORE_EFFICIENCY' value='2'/>
    </enum-decl>
    <enum-decl name='bindmap_level_t' naming-typedef-id='9f5aa731' id='ce2213b5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='BINDMAP_NO_LEVEL' value='-1'/>
      <enumerator name='BINDMAP_REMOTE' value='0'/>
      <enumerator name='BINDMAP_NODE' value='1'/>
      <enumerator name='BINDMAP_PACKAGE' value='2'/>
      <enumerator name='BINDMAP_DIE' value='3'/>
      <enumerator name='BINDMAP_GROUP0' value='4'/>
      <enumerator name='BINDMAP_GROUP1' value='5'/>
      <enumerator name='BINDMAP_GROUP2' value='6'/>
      <enumerator name='BINDMAP_GROUP3' value='7'/>
      <enumerator name='BINDMAP_NUMA' value='8'/>
      <enumerator name='BINDMAP_L5' value='9'/>
      <enumerator name='BINDMAP_L4' value='10'/>
      <enumerator name='BINDMAP_L3' value='11'/>
      <enumerator name='BINDMAP_L2' value='12'/>
      <enumerator name='BINDMAP_L1' value='13'/>
      <enumerator name='BINDMAP_CORE' value='14'/>
      <enumerator name='BINDMAP_PU' value='15'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <typedef-decl name='bindmap_core_type_t' type-id='fcc1eb0b' id='451cf087'/>
    <typedef-decl name='bindmap_level_t' type-id='ce2213b5' id='9f5aa731'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <pointer-type-def type-id='451cf087' size-in-bits='64' id='85798126'/>
    <pointer-type-def type-id='9f5aa731' size-in-bits='64' id='79337aa4'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <function-decl name='bindmap_machine_levels' mangled-name='bindmap_machine_levels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_levels@@BINDMAP_0'>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='79337aa4' name='levels'/>
      <parameter type-id='95e97e5e' name='capacity'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_machine_count' mangled-name='bindmap_machine_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_count@@BINDMAP_0'>
      <parameter type-id='9f5aa731' name='level'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_machine_count_under' mangled-name='bindmap_machine_count_under' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_count_under@@BINDMAP_0'>
      <parameter type-id='9f5aa731' name='outer'/>
      <parameter type-id='95e97e5e' name='index'/>
      <parameter type-id='9f5aa731' name='inner'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_machine_is_uniform' mangled-name='bindmap_machine_is_uniform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_is_uniform@@BINDMAP_0'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_machine_index' mangled-name='bindmap_machine_index' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_index@@BINDMAP_0'>
      <parameter type-id='95e97e5e' name='cpu'/>
      <parameter type-id='9f5aa731' name='level'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_machine_address' mangled-name='bindmap_machine_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_address@@BINDMAP_0'>
      <parameter type-id='95e97e5e' name='cpu'/>
      <parameter type-id='7292109c' name='package'/>
      <parameter type-id='7292109c' name='core'/>
      <parameter type-id='7292109c' name='thread'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_machine_kind_count' mangled-name='bindmap_machine_kind_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_kind_count@@BINDMAP_0'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_machine_kind' mangled-name='bindmap_machine_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_machine_kind@@BINDMAP_0'>
      <parameter type-id='95e97e5e' name='kind'/>
      <parameter type-id='7292109c' name='efficiency'/>
      <parameter type-id='85798126' name='type'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='level.c' language='LANG_C11'>
    <function-decl name='bindmap_level_name' mangled-name='bindmap_level_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_level_name@@BINDMAP_0'>
      <parameter type-id='9f5aa731' name='level'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='bindmap_status_t' naming-typedef-id='836baf15' id='2d9a3a51'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='BINDMAP_OK' value='0'/>
      <enumerator name='BINDMAP_ERR_ARGUMENT' value='1'/>
      <enumerator name='BINDMAP_ERR_MEMORY' value='2'/>
      <enumerator name='BINDMAP_ERR_SYSTEM' value='3'/>
      <enumerator name='BINDMAP_ERR_INPUT' value='4'/>
      <enumerator name='BINDMAP_ERR_MPI' value='5'/>
      <enumerator name='BINDMAP_ERR_LAUNCHER' value='6'/>
      <enumerator name='BINDMAP_ERR_PROTOCOL' value='7'/>
      <enumerator name='BINDMAP_ERR_NO_FIT' value='8'/>
    </enum-decl>
    <typedef-decl name='bindmap_status_t' type-id='2d9a3a51' id='836baf15'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='bindmap_last_error' mangled-name='bindmap_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_last_error@@BINDMAP_0'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='bindmap_strerror' mangled-name='bindmap_strerror' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_strerror@@BINDMAP_0'>
      <parameter type-id='836baf15' name='status'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='bindmap_version' mangled-name='bindmap_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_version@@BINDMAP_0'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
