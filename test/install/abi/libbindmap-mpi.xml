<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libbindmap-mpi.so.0'>
  <elf-function-symbols>
    <elf-symbol name='bindmap_allgather' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_allreduce' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_alltoall' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_barrier' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_bcast' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_create' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_derive' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_gather' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_gpus_collective' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_attach' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_create' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_free' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_locality' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_merge' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_nearest' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_node' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_pair' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_inter_remote' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_node_bcast' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_reduce' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_reduce_scatter_block' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_refresh' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_scatter' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_sleep_barrier' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split_cpu_kind' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split_leaders' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='bindmap_split_next' version='BINDMAP_0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='library.c' language='LANG_C11'>
    <typedef-decl name='MPI_Datatype' type-id='95e97e5e' id='baf3b255'/>
    <typedef-decl name='MPI_Op' type-id='95e97e5e' id='b0fce7d2'/>
    <function-decl name='bindmap_barrier' mangled-name='bindmap_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_barrier@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_bcast' mangled-name='bindmap_bcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_bcast@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='buffer'/>
      <parameter type-id='95e97e5e' name='count'/>
      <parameter type-id='baf3b255' name='type'/>
      <parameter type-id='95e97e5e' name='root'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_reduce' mangled-name='bindmap_reduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_reduce@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='count'/>
      <parameter type-id='baf3b255' name='type'/>
      <parameter type-id='b0fce7d2' name='op'/>
      <parameter type-id='95e97e5e' name='root'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_allreduce' mangled-name='bindmap_allreduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_allreduce@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='count'/>
      <parameter type-id='baf3b255' name='type'/>
      <parameter type-id='b0fce7d2' name='op'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_reduce_scatter_block' mangled-name='bindmap_reduce_scatter_block' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_reduce_scatter_block@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='count'/>
      <parameter type-id='baf3b255' name='type'/>
      <parameter type-id='b0fce7d2' name='op'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_gather' mangled-name='bindmap_gather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_gather@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='95e97e5e' name='send_count'/>
      <parameter type-id='baf3b255' name='send_type'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='receive_count'/>
      <parameter type-id='baf3b255' name='receive_type'/>
      <parameter type-id='95e97e5e' name='root'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_scatter' mangled-name='bindmap_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_scatter@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='95e97e5e' name='send_count'/>
      <parameter type-id='baf3b255' name='send_type'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='receive_count'/>
      <parameter type-id='baf3b255' name='receive_type'/>
      <parameter type-id='95e97e5e' name='root'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_allgather' mangled-name='bindmap_allgather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_allgather@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='95e97e5e' name='send_count'/>
      <parameter type-id='baf3b255' name='send_type'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='receive_count'/>
      <parameter type-id='baf3b255' name='receive_type'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_alltoall' mangled-name='bindmap_alltoall' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_alltoall@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='eaa32e2f' name='send'/>
      <parameter type-id='95e97e5e' name='send_count'/>
      <parameter type-id='baf3b255' name='send_type'/>
      <parameter type-id='eaa32e2f' name='receive'/>
      <parameter type-id='95e97e5e' name='receive_count'/>
      <parameter type-id='baf3b255' name='receive_type'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='create.c' language='LANG_C11'>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <pointer-type-def type-id='c109f290' size-in-bits='64' id='b4ca791b'/>
    <pointer-type-def type-id='b4ca791b' size-in-bits='64' id='cbbcc823'/>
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
  </abi-instr>
  <abi-instr address-size='64' path='inter.c' language='LANG_C11'>
    <typedef-decl name='bindmap_inter_t' type-id='f7a5ecb1' id='54d3cc35'/>
    <pointer-type-def type-id='54d3cc35' size-in-bits='64' id='27931a48'/>
    <pointer-type-def type-id='27931a48' size-in-bits='64' id='ae928846'/>
    <qualified-type-def type-id='54d3cc35' const='yes' id='f4d34aa5'/>
    <pointer-type-def type-id='f4d34aa5' size-in-bits='64' id='f79e5f1d'/>
    <class-decl name='bindmap_inter' is-struct='yes' visibility='default' is-declaration-only='yes' id='f7a5ecb1'/>
    <function-decl name='bindmap_inter_free' mangled-name='bindmap_inter_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_free@@BINDMAP_0'>
      <parameter type-id='ae928846' name='inter'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='bindmap_inter_create' mangled-name='bindmap_inter_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_create@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='local'/>
      <parameter type-id='95e97e5e' name='local_leader'/>
      <parameter type-id='0013bf71' name='peer_comm'/>
      <parameter type-id='95e97e5e' name='remote_leader'/>
      <parameter type-id='95e97e5e' name='tag'/>
      <parameter type-id='f7eee7a2' name='intercomm'/>
      <parameter type-id='ae928846' name='inter'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_inter_attach' mangled-name='bindmap_inter_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_attach@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='local'/>
      <parameter type-id='0013bf71' name='intercomm'/>
      <parameter type-id='ae928846' name='inter'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_inter_merge' mangled-name='bindmap_inter_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_merge@@BINDMAP_0'>
      <parameter type-id='f79e5f1d' name='inter'/>
      <parameter type-id='95e97e5e' name='high'/>
      <parameter type-id='f7eee7a2' name='merged'/>
      <parameter type-id='cbbcc823' name='map'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_inter_remote' mangled-name='bindmap_inter_remote' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_remote@@BINDMAP_0'>
      <parameter type-id='f79e5f1d' name='inter'/>
      <return type-id='7ec2ac3e'/>
    </function-decl>
    <function-decl name='bindmap_inter_node' mangled-name='bindmap_inter_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_node@@BINDMAP_0'>
      <parameter type-id='f79e5f1d' name='inter'/>
      <parameter type-id='95e97e5e' name='remote_rank'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_inter_locality' mangled-name='bindmap_inter_locality' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_locality@@BINDMAP_0'>
      <parameter type-id='f79e5f1d' name='inter'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <parameter type-id='95e97e5e' name='remote_rank'/>
      <return type-id='9f5aa731'/>
    </function-decl>
    <function-decl name='bindmap_inter_nearest' mangled-name='bindmap_inter_nearest' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_nearest@@BINDMAP_0'>
      <parameter type-id='f79e5f1d' name='inter'/>
      <parameter type-id='95e97e5e' name='rank'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='bindmap_inter_pair' mangled-name='bindmap_inter_pair' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_inter_pair@@BINDMAP_0'>
      <parameter type-id='f79e5f1d' name='inter'/>
      <parameter type-id='7292109c' name='local_partners'/>
      <parameter type-id='7292109c' name='remote_partners'/>
      <return type-id='836baf15'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='phase.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='192' id='6653bb13'>
      <subrange length='24' type-id='f0981eec' id='fdd3342b'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='384' id='36d7f119'>
      <subrange length='48' type-id='f0981eec' id='8f6d2a81'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eec' id='b10be967'/>
    </array-type-def>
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
    <typedef-decl name='MPI_Comm' type-id='95e97e5e' id='0013bf71'/>
    <typedef-decl name='bindmap_device_t' type-id='af8b2388' id='ed4c0235'/>
    <typedef-decl name='bindmap_status_t' type-id='2d9a3a51' id='836baf15'/>
    <typedef-decl name='bindmap_t' type-id='217df9f0' id='c109f290'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <pointer-type-def type-id='ed4c0235' size-in-bits='64' id='9dc28d9e'/>
    <qualified-type-def type-id='c109f290' const='yes' id='4166c1a0'/>
    <pointer-type-def type-id='4166c1a0' size-in-bits='64' id='7ec2ac3e'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <function-decl name='bindmap_sleep_barrier' mangled-name='bindmap_sleep_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_sleep_barrier@@BINDMAP_0'>
      <parameter type-id='0013bf71' name='group'/>
      <return type-id='836baf15'/>
    </function-decl>
    <function-decl name='bindmap_gpus_collective' mangled-name='bindmap_gpus_collective' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='bindmap_gpus_collective@@BINDMAP_0'>
      <parameter type-id='7ec2ac3e' name='map'/>
      <parameter type-id='95e97e5e' name='ranks_per_gpu'/>
      <parameter type-id='95e97e5e' name='max_ranks'/>
      <parameter type-id='9dc28d9e' name='gpus'/>
      <parameter type-id='95e97e5e' name='capacity'/>
      <parameter type-id='7292109c' name='count'/>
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
