<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libbindmap-mpi.so.0'>
  <elf-function-symbols>
    <elf-symbol name='bindmap_create' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_derive' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_bcast' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_refresh' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split_cpu_kind' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split_leaders' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split_next' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='create.c' language='LANG_C11'>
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
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <typedef-decl name='MPI_Comm' type-id='95e97e5e' id='0013bf71'/>
    <typedef-decl name='bindmap_status_t' type-id='2d9a3a51' id='836baf15'/>
    <typedef-decl name='bindmap_t' type-id='217df9f0' id='c109f290'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <pointer-type-def type-id='c109f290' size-in-bits='64' id='b4ca791b'/>
    <pointer-type-def type-id='b4ca791b' size-in-bits='64' id='cbbcc823'/>
    <qualified-type-def type-id='c109f290' const='yes' id='4166c1a0'/>
    <pointer-type-def type-id='4166c1a0' size-in-bits='64' id='7ec2ac3e'/>
    <function-decl name='bindmap_create' mangled-name='bindmap_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_create@@BINDMAP_0'>
      <parameter type-id='0013bf71' name='comm'/>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='cbbcc823' name='map'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_refresh' mangled-name='bindmap_refresh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_refresh@@BINDMAP_0'>
      <parameter type-id='b4ca791b' name='map'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_derive' mangled-name='bindmap_derive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_derive@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='parent'/>
      <parameter type-id='0013bf71' name='comm'/>
      <parameter type-id='cbbcc823' name='map'/>
      <return type-id='836baf15'/>
    </function-decl>
    <class-decl name='bindmap' is-struct='yes' visibility='default' is-declaration-only='yes' id='217df9f0'/>
  </abi-instr>
  <abi-instr address-size='64' path='split.c' language='LANG_C11'>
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
    <typedef-decl name='bindmap_level_t' type-id='ce2213b5' id='9f5aa731'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <pointer-type-def type-id='0013bf71' size-in-bits='64' id='f7eee7a2'/>
    <pointer-type-def type-id='9f5aa731' size-in-bits='64' id='79337aa4'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='bindmap_split' mangled-name='bindmap_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_split@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='9f5aa731' name='level'/>
      <parameter type-id='f7eee7a2' name='group'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_split_cpu_kind' mangled-name='bindmap_split_cpu_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_split_cpu_kind@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='f7eee7a2' name='group'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_split_next' mangled-name='bindmap_split_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_split_next@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='79337aa4' name='level'/>
      <parameter type-id='f7eee7a2' name='group'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_split_leaders' mangled-name='bindmap_split_leaders' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_split_leaders@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='9f5aa731' name='level'/>
      <parameter type-id='f7eee7a2' name='leaders'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_node_bcast' mangled-name='bindmap_node_bcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_node_bcast@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='buffer'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
