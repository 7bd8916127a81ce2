#!/usr/bin/env bash
# Runs jobs over two hosts, which are network namespaces of our own, and under a Slurm of our own in a
# third. Needs root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

debian_packages iproute2 munge slurm-client slurmctld slurmd libpmi0 libpmix-dev
install_anympi
work=$(mktemp -d)
chmod 755 "$work"
spaces=("anympi-$$-1" "anympi-$$-2") daemons=()
clean_up() {
    ((${#daemons[@]} == 0)) || { kill "${daemons[@]}" || true; wait; }
    for space in "${spaces[@]}"; do ip netns delete "$space"; done
    rm -rf "$work"
}
trap clean_up EXIT
cd "$work"
for builder in standard mpich4 openmpi4; do compile_for $builder "$root/tests/programs/process.c" -o $builder; done

for space in "${spaces[@]}"; do ip netns add "$space"; done
ip link add wire netns "${spaces[0]}" type veth peer wire netns "${spaces[1]}"
for host in 1 2; do
    ip -n "anympi-$$-$host" -batch - <<<"address add 10.77.0.$host/24 dev wire
        link set wire up
        link set lo up"
done
until ip -n "${spaces[0]}" link show wire | grep -q 'state UP'; do sleep 0.2; done
sleep 1

# As ssh does, this starts a command on a host with none of our variables.
cat >remote <<END
#!/usr/bin/env bash
while [[ \$1 == -* ]]; do shift; done
exec env -i PATH=/usr/bin:/bin:/usr/sbin HOME=/root ip netns exec "anympi-$$-\${1##*.}" \\
    unshare --uts sh -c "hostname host\${1##*.}; \${*:2}"
END
chmod +x remote

# passes WHAT COMMAND...
passes() {
    "$timed" 120 ip netns exec "${spaces[0]}" "${@:2}" >log 2>&1 || fail "$1 failed: $(tail -20 log)"
    grep -q "^ran on 2 ranks: .*$release" log || fail "$1 printed: $(cat log)"
    grep -q 'anympi 0' log || fail "$1 ran without a front: $(cat log)"
    echo "$1 passes"
}

printf '10.77.0.%s\n' 1 2 >hosts
printf '10.77.0.%s slots=1\n' 1 2 >slots
two_hosts=(env HYDRA_HOST_FILE=hosts HYDRA_LAUNCHER=ssh "HYDRA_LAUNCHER_EXEC=$work/remote" HYDRA_IFACE=wire
    "UCX_TLS=self,tcp" UCX_NET_DEVICES=wire FI_PROVIDER=tcp FI_TCP_IFACE=wire
    OMPI_MCA_orte_default_hostfile=slots "OMPI_MCA_plm_rsh_agent=$work/remote"
    "OMPI_MCA_btl=self,tcp" OMPI_MCA_btl_tcp_if_include=wire OMPI_MCA_oob_tcp_if_include=wire)
for route in mpich5:openmpi4 mpich5:standard openmpi4:mpich4 openmpi4:standard; do
    use_backend "${route%:*}"
    run=("${two_hosts[@]}" "$anympi/bin/anympi" run --mpi "$library" -n 2 "./${route#*:}")
    passes "${route#*:} over ${route%:*} on two hosts" "${run[@]}" hosts
    passes "  and its spawn" "${run[@]}" spawn
done

# These launchers pass on only the variables that they are told to.
for backend in openmpi4 openmpi5; do
    use_backend $backend
    (
        eval "$("$anympi/bin/anympi" env)"
        passes "anympi env for $backend on another host" "${two_hosts[@]}" PRTE_MCA_prte_if_include=wire \
            "PRTE_MCA_plm_ssh_agent=$work/remote" "$mpiexec" -x HOME --host 10.77.0.2:2 -n 2 ./mpich4 nothing
    )
done

mkdir -m 700 secrets && mkdir state spool
head -c 1024 /dev/urandom >secrets/key && chmod 400 secrets/key
cat >slurm.conf <<END
ClusterName=anympi
SlurmctldHost=$(hostname -s)(10.77.0.1)
SlurmUser=root
# MPICH names its shared memory after the job, and would take up what an earlier run has left.
FirstJobId=$((1 + RANDOM * 1000))
AuthInfo=socket=$work/munge
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=10.77.0.1 CPUs=2 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES State=UP
END
# Nothing here uses cgroups, but the default plugin would not start without systemd.
echo CgroupPlugin=cgroup/v1 >cgroup.conf
export SLURM_CONF=$work/slurm.conf
daemon() {
    ip netns exec "${spaces[0]}" "$@" >>daemons.log 2>&1 &
    daemons+=($!)
    sleep 2
    kill -0 $! || fail "$1 has ended: $(tail daemons.log)"
}
daemon munged -F --force --socket "$work/munge" --key-file secrets/key --pid-file munge.pid --seed-file secrets/seed
daemon slurmctld -D
daemon slurmd -D

for route in mpich5:pmi2:pmix:openmpi4 openmpi4:pmix:pmi2:mpich4; do
    IFS=: read -r backend right wrong builder <<<"$route"
    use_backend "$backend"
    run=(-n 2 "$anympi/bin/anympi" run --mpi "$library" "./$builder" nothing)
    passes "$backend under srun --mpi=$right" srun "--mpi=$right" "${run[@]}"
    for choice in "$wrong" none; do
        "$timed" 120 ip netns exec "${spaces[0]}" srun "--mpi=$choice" "${run[@]}" >log 2>&1 &&
            fail "srun --mpi=$choice was not refused: $(cat log)"
        grep -q '^anympi: wrong launcher' log || fail "srun --mpi=$choice printed: $(cat log)"
        echo "$backend under srun --mpi=$choice is refused"
    done
done

# in_slurm COMMAND...: leaves what was printed in `log`.
in_slurm() {
    "$timed" 120 ip netns exec "${spaces[0]}" "$@" >log 2>&1
}

# ran WHAT RANKS TIMES
ran() {
    [[ $(grep -c "ran on $2 ranks: .*$release" log) == "$3" ]] || fail "$1 printed: $(cat log)"
    echo "$1 passes"
}

# at_prompt LINE [OPTION...]: types a line into the shell of `srun --pty`, which needs a terminal.
at_prompt() {
    in_slurm script -qec "srun -n 2 ${*:2} --pty bash --norc" /dev/null <<<"$1; exit"
}

for route in mpich5:pmi2:pmix openmpi4:pmix:pmi2; do
    IFS=: read -r backend right wrong <<<"$route"
    use_backend "$backend"
    export ANYMPI_BACKEND=$library
    for choice in none pmi2 pmix; do
        at_prompt "./standard nothing" "--mpi=$choice"
        ran "$backend alone in the shell of srun --pty --mpi=$choice" 1 1
        # shellcheck disable=SC2016
        in_slurm srun -n 2 "--mpi=$choice" sh -c \
            '[ $SLURM_PROCID = 1 ] || sbatch --parsable -n 2 -o batch.log --wrap "./standard nothing; echo ended"'
        "$timed" 60 sh -c 'until grep -qs ^ended batch.log; do sleep 0.5; done'
        mv batch.log log
        ran "$backend alone in a batch job from a step with --mpi=$choice" 1 1
    done
    at_prompt "srun --overlap -n 2 --mpi=$right sh -c './standard nothing; exit \$?'"
    ran "$backend in a step from that shell" 2 1
    at_prompt "srun --overlap -n 2 --mpi=none ./standard nothing" || true
    grep -q 'anympi: wrong launcher' log || fail "worlds of 1 from that shell printed: $(cat log)"
    in_slurm sbatch --wait -n 2 -o batch.log --wrap "$anympi/bin/anympi run -n 2 ./standard nothing"
    mv batch.log log
    ran "$backend with its own launcher in a batch job" 2 1
    passes "$backend with a stray variable" env OMPI_COMM_WORLD_SIZE=1 srun -n 2 "--mpi=$right" ./standard nothing
    in_slurm env ANYMPI_ALLOW_SINGLETONS=1 srun -n 2 "--mpi=$wrong" ./standard nothing
    ran "a task farm on $backend" 1 2
    in_slurm salloc -n 2 "$anympi/bin/anympi" doctor || fail "doctor printed: $(cat log)"
    grep "^scheduler: Slurm; ok on 2 ranks with srun --mpi=$right" log || fail "doctor printed: $(cat log)"
done

# No MPICH that can be installed is built on Slurm's PMI-1 library, but Intel MPI can load it.
use_backend intel
passes "Intel MPI on Slurm's PMI-1 under srun --mpi=pmix" env "ANYMPI_BACKEND=$library" \
    I_MPI_PMI_LIBRARY=/usr/lib/x86_64-linux-gnu/libpmi.so.0 srun -n 2 --mpi=pmix ./standard nothing

# shellcheck source=scripts/clusters-mpiexec.sh
source "$root/scripts/clusters-mpiexec.sh"
