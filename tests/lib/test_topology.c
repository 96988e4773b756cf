#include "suite.h"

#include <fedplan/topology.h>

#include <sched.h>
#include <stdio.h>

static fp_topology load(fp_topology_source source)
{
    fp_topology topology;
    assert_ok(fp_load_topology(&topology, &source, context));
    return topology;
}

static fp_machine machine_of(fp_topology topology)
{
    fp_machine machine;
    assert_ok(fp_machine_of(&machine, &topology, context));
    return machine;
}

#define SETS(cpus, nodes)                                                               \
    " cpuset=\"" cpus "\" complete_cpuset=\"" cpus "\" nodeset=\"" nodes "\" complete_" \
    "nodeset=\"" nodes "\""

#define PACKAGE(number, cpus, nodes)                                             \
    "<object type=\"Package\"" SETS(                                             \
        cpus, nodes) "><object type=\"NUMANode\" os_index=\"" number             \
                     "\" local_memory=\"4096\"" SETS(                            \
                         cpus, nodes) "/><object type=\"PU\" os_index=\"" number \
                                      "\"" SETS(cpus, nodes) "/>%s</object>"

/* Two packages of one PU, with these PCI devices on them. */
static fp_topology load_devices(const char *on_first, const char *on_second)
{
    char xml[4096];
    snprintf(xml, sizeof xml,
             "<topology version=\"2.0\"><object type=\"Machine\"" SETS("0x3", "0x3") ">" //
             PACKAGE("0", "0x1", "0x1") PACKAGE("1", "0x2", "0x2") "</object></topology>",
             on_first, on_second);
    return load((fp_topology_source){.xml = xml});
}

#define PCI(bus, class_id, vendor, inside)                                                     \
    "<object type=\"PCIDev\" pci_busid=\"0000:" bus ":00.0\" pci_type=\"" class_id " [" vendor \
    ":0001] [0000:0000] a1\">" inside "</object>"
#define DEVICE(name, inside) \
    "<object type=\"OSDev\" name=\"" name "\" osdev_type=\"5\">" inside "</object>"
#define INFO(name, value) "<info name=\"" name "\" value=\"" value "\"/>"

TEST(a_gpu_with_three_os_devices_counts_once_and_one_with_none_not_at_all)
{
    const fp_topology topology = load_devices(
        PCI("01", "0302", "10de",
            DEVICE("opencl0d0", INFO("OpenCLGlobalMemorySize", "900"))
                DEVICE("cuda0", INFO("CUDAGlobalMemorySize", "1000")) DEVICE("nvml0", "")),
        PCI("02", "0302", "10de", "") PCI("03", "0300", "102b", DEVICE("card0", "")));
    const fp_machine machine = machine_of(topology);
    assert_near(machine.num_gpus, 1, 0);
    assert_int_equal(machine.gpu_memory_count, 1);
    assert_int_equal(topology.gpus[0].memory_bytes, 1024000);
    assert_near(machine.memory_bytes, 8192, 0);
    assert_null(context->warnings);
}

TEST(gpus_are_numbered_by_bus_id_and_know_their_cores)
{
    const fp_topology topology = load_devices(PCI("81", "0380", "1002", DEVICE("rsmi0", "")),
                                              PCI("04", "0380", "8086", DEVICE("ze0", "")));
    assert_int_equal(topology.gpu_count, 2);
    assert_string_equal(topology.gpus[0].pci_bus_id, "0000:04:00.0");
    assert_int_equal(topology.gpus[0].first_core, 1);
    assert_int_equal(topology.gpus[0].core_count, 1);
    assert_int_equal(topology.gpus[1].first_core, 0);
}

TEST(gpu_memory_is_left_out_unless_each_gpu_has_it)
{
    const fp_machine machine = machine_of(
        load_devices(PCI("01", "0302", "10de", DEVICE("cuda0", INFO("CUDAGlobalMemorySize", "8"))),
                     PCI("02", "0302", "10de", DEVICE("nvml1", ""))));
    assert_near(machine.num_gpus, 2, 0);
    assert_null(machine.gpu_memory_bytes);
}

TEST(without_compute_devices_pci_ids_decide_and_earn_a_warning)
{
    const fp_machine machine = machine_of(load_devices(
        PCI("01", "0300", "10de", "") PCI("02", "0380", "1002", "") PCI("03", "1200", "1002", ""),
        PCI("04", "0300", "1002", "") PCI("05", "0403", "10de", "") PCI("06", "0300", "1a03", "")));
    assert_near(machine.num_gpus, 3, 0);
    assert_true(warned("gpus_from_pci_ids"));
}

TEST(an_integrated_gpu_is_no_card)
{
    const char *intel = PCI("00", "0380", "8086", DEVICE("ze0", ""));
    assert_int_equal(load_devices(intel, "").gpu_count, 0);
    /* Debian's hwloc has no compute device for the card, so only the other one has any. */
    const fp_topology topology = load_devices(PCI("c5", "0300", "1002", DEVICE("opencl0d0", "")),
                                              PCI("01", "0300", "10de", ""));
    assert_int_equal(topology.gpu_count, 1);
    assert_string_equal(topology.gpus[0].pci_bus_id, "0000:01:00.0");
    const char *radeon = PCI("03", "0300", "1002", DEVICE("rsmi0", ""));
    const char *with_processor =
        PCI("c5", "0380", "1002",
            DEVICE("rsmi1", "")) "<object type=\"PCIDev\" pci_busid=\"0000:c5:00.2\" "
                                 "pci_type=\"1080 [1022:0001] [0000:0000] 00\"/>";
    assert_int_equal(load_devices(radeon, with_processor).gpu_count, 1);
}

TEST(cuda_visible_devices_keeps_the_gpus_that_cuda_would)
{
    static const char *const known[][2] = {{NULL, "012"},      {"", ""},      {"-1", ""},
                                           {"NoDevFiles", ""}, {"2,0", "02"}, {"0, 2", "02"},
                                           {"0,7,1", "0"},     {"1,", "1"},   {"GPU-c", "2"},
                                           {"GPU-x,0", ""},    {"MIG-5", "1"}};
    for (size_t i = 0; i < FP_COUNT_OF(known); i++) {
        fp_gpu_identity gpus[] = {
            {0, "GPU-a1", 24, false}, {1, "GPU-b2", 8, false}, {2, "GPU-c3", 24, false}};
        fp_mark_visible_gpus(gpus, FP_COUNT_OF(gpus), known[i][0]);
        for (int gpu = 0; gpu < 3; gpu++)
            assert_int_equal(gpus[gpu].visible, strchr(known[i][1], '0' + gpu) != NULL);
    }
}

TEST(a_synthetic_machine_has_only_the_memory_that_it_states)
{
    assert_int_equal(load((fp_topology_source){.synthetic = "numa:2 core:2 pu:1"}).memory_bytes, 0);
    assert_int_equal(
        load((fp_topology_source){.synthetic = "numa:2(memory=3000000) core:2 pu:1"}).memory_bytes,
        6000000);
}

TEST(pus_count_as_cores_where_there_are_none)
{
    const fp_topology topology = load((fp_topology_source){.synthetic = "pack:2 pu:3"});
    assert_int_equal(topology.core_count, 6);
    assert_int_equal(topology.package_count, 2);
}

TEST(a_refused_description_never_gives_this_machine)
{
    fp_topology topology;
    assert_refused(
        fp_load_topology(&topology, &(fp_topology_source){.synthetic = "sockets:two"}, context),
        FP_BAD_TOPOLOGY, "/synthetic");
}

TEST(the_limit_on_pus_counts_levels_and_not_sizes_or_names)
{
    assert_ok(fp_check_topology_source(
        &(fp_topology_source){.synthetic = "16 [numa(memory=64GB)] l3:8(size=99) L2Cache:256 2"},
        context));
    assert_refused(
        fp_check_topology_source(&(fp_topology_source){.synthetic = "16 l3:8 core:257 2"}, context),
        FP_OVER_LIMIT, "/synthetic");
}

TEST(a_quota_caps_the_cpus_of_a_node)
{
    fp_topology topology = load((fp_topology_source){.synthetic = "core:2 pu:2"});
    topology.cpu_quota = 1.5;
    assert_near(machine_of(topology).num_cpus, 1.5, 0);
    topology.cpu_quota = 16;
    assert_near(machine_of(topology).num_cpus, 4, 0);
}

TEST(this_machine_is_what_the_affinity_allows)
{
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    fp_topology topology;
    assert_ok(fp_load_this_machine(&topology, context));
    assert_int_equal(topology.pu_count, CPU_COUNT(&all));

    const uint32_t last = topology.cpus[topology.pu_count - 1];
    CPU_ZERO(&one);
    CPU_SET(last, &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_ok(fp_load_this_machine(&topology, context));
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(topology.pu_count, 1);
    assert_int_equal(topology.cpus[0], last);
}

SUITE(CASE(a_gpu_with_three_os_devices_counts_once_and_one_with_none_not_at_all),
      CASE(gpus_are_numbered_by_bus_id_and_know_their_cores),
      CASE(gpu_memory_is_left_out_unless_each_gpu_has_it),
      CASE(without_compute_devices_pci_ids_decide_and_earn_a_warning),
      CASE(an_integrated_gpu_is_no_card), CASE(cuda_visible_devices_keeps_the_gpus_that_cuda_would),
      CASE(a_synthetic_machine_has_only_the_memory_that_it_states),
      CASE(pus_count_as_cores_where_there_are_none),
      CASE(a_refused_description_never_gives_this_machine),
      CASE(the_limit_on_pus_counts_levels_and_not_sizes_or_names),
      CASE(a_quota_caps_the_cpus_of_a_node), CASE(this_machine_is_what_the_affinity_allows))
