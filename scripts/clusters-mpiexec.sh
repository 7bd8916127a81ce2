# shellcheck shell=bash disable=SC2016,SC2154
# Sourced by scripts/clusters.sh, for its hosts and its Slurm: our mpiexec over two hosts and on srun, and images there.

unset ANYMPI_BACKEND
image=$("$root/scripts/image.sh" bullseye libstdc++6 zlib1g)
remotely=(env HYDRA_LAUNCHER=ssh "HYDRA_LAUNCHER_EXEC=$work/remote" HYDRA_IFACE=wire HYDRA_RMK=user
    I_MPI_HYDRA_BOOTSTRAP=ssh "I_MPI_HYDRA_BOOTSTRAP_EXEC=$work/remote" I_MPI_HYDRA_IFACE=wire
    "OMPI_MCA_plm_rsh_agent=$work/remote" OMPI_MCA_oob_tcp_if_include=wire
    "PRTE_MCA_plm_ssh_agent=$work/remote" PRTE_MCA_prte_if_include=wire
    "UCX_TLS=self,tcp" UCX_NET_DEVICES=wire FI_PROVIDER=tcp FI_TCP_IFACE=wire
    "OMPI_MCA_btl=self,tcp" OMPI_MCA_btl_tcp_if_include=wire "EXPORTED=a b")

# lines_are WANTED OPTION...: what the ranks of our mpiexec print, in their order and without their numbers.
lines_are() {
    local found
    "$timed" 120 ip netns exec "${spaces[0]}" "${remotely[@]}" "$anympi/lib/anympi/bin/mpiexec" --mpi "$library" \
        "${@:2}" >log 2>&1 || fail "mpiexec ${*:2} failed on $title: $(tail -20 log)"
    found=$(sort -n log | cut -d' ' -f2- | tr -d '\n')
    [[ $found == "$1" ]] || fail "mpiexec ${*:2} printed on $title: $(cat log)"
}

printf '#!/bin/sh\n%s\n' 'echo "$PMI_RANK $(ip -o -4 address show wire | sed "s/.*0\.\(.\)\/.*/\1/")"' >where
chmod +x where
printf '# Two hosts\r\n10.77.0.1 slots=2\r\n\r\n10.77.0.2 slots=1 # small\r\n' >theirs
printf '10.77.0.1:1\n10.77.0.2:2\n' >hydras
both=10.77.0.1,10.77.0.2
for backend in mpich4 mpich5 intel openmpi4 openmpi5; do
    use_backend $backend
    lines_are 112 --hostfile theirs ./where
    lines_are 122 -f hydras ./where
    lines_are 121 --hostfile theirs --map-by node ./where
    lines_are 1122 -hosts $both -ppn 2 ./where
    lines_are 1122 --host $both --map-by ppr:2:node --bind-to core ./where
    lines_are 211 -n 1 -host 10.77.0.2 ./where : -n 2 -host 10.77.0.1 ./where
    lines_are "a b|c d|$work" -n 1 -host 10.77.0.2 -x 'GIVEN=c d' sh -c 'echo "0 $EXPORTED|$GIVEN|$PWD"'
    echo "mpiexec places ranks on two hosts with $title $release"
    [[ $backend != intel ]] || continue
    passes "  and runs an image there" "${remotely[@]}" "$anympi/bin/anympi" run --mpi "$library" --image "$image" \
        -hosts $both -ppn 1 ./standard nothing
done

for route in mpich5:pmi2:openmpi4 openmpi4:pmix:mpich4; do
    IFS=: read -r backend protocol builder <<<"$route"
    use_backend "$backend"
    passes "an image on $backend under srun" env ANYMPI_LOG=load srun -n 2 "--mpi=$protocol" \
        "$anympi/bin/anympi" run --mpi "$library" --image "$image" --engine charliecloud "./$builder" nothing
    [[ $(grep -c 'found the binds' log) == 1 ]] || fail "each rank has worked out the binds"
    "$timed" 120 ip netns exec "${spaces[0]}" srun -n 2 "$anympi/bin/anympi" run sh -c '[ $PMI_RANK = 1 ] ||
        srun --overlap -n 2 "$0" run printenv OMPI_COMM_WORLD_LOCAL_RANK' "$anympi/bin/anympi" >log
    [[ $(sort log | xargs) == '0 1' ]] || fail "a step in a step has the local ranks $(cat log)"

    # The library alone, with no launcher beside it.
    mkdir -p "bare-$backend/lib" && cp -L "$library" "bare-$backend/lib"
    [[ $backend != mpich5 ]] || cp -a "${library%/*}/mpich" "bare-$backend/lib"
    library=$work/bare-$backend/lib/${library##*/}
    passes "$backend with srun in place of its launcher" "$anympi/bin/anympi" run --mpi "$library" -np 1 \
        --bind-to core --timeout 100 "./$builder" nothing : -np 1 ./standard nothing
    lines_are '0 2 2 a b1 2 2 a b' -n 2 -host "$(hostname -s):2" -x 'GIVEN=a b' \
        sh -c 'echo "$OMPI_COMM_WORLD_RANK $MPI_LOCALRANKID $PMI_SIZE $OMPI_COMM_WORLD_LOCAL_SIZE $GIVEN"'
done
