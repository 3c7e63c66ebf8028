// One thread's random steps on one variable. Each step is done twice on the same stream: to the shared
// variable, and by CUDA's own call to the oracle's. They must give the same bytes and the same error codes.
#pragma once

#include <cstring>
#include <cuconst/cuconst.hpp>
#include <functional>

#include "world.hpp"

class actor {
 public:
  actor(world& in, int which, unsigned seed) : world_(in), which_(which), random_(seed) {}

  // At the start, and after each reset.
  void allocate() {
    for (int i = 0; i < 2; ++i) MUST(cudaStreamCreateWithFlags(&streams_[i], cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&streams_[2], cudaStreamDefault));
    MUST(cudaStreamCreateWithFlags(&captured_, cudaStreamNonBlocking));
    MUST(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    stream_ = streams_[0];
    seen_ = new_pinned(4 * room);
    std::memset(seen_, 0, 4 * room);
    changing_ = new_pinned(sizes[which_]);
    std::memset(changing_, 0, sizes[which_]);
    used_ = used_by_graphs_ = 0;
  }

  void step() {
    const std::size_t way = below(100);
    if (way < 40)
      write(stream_);
    else if (way < 48)
      use_module();
    else if (way < 70)
      look(world_.any(random_()), stream_);
    else if (way < 74)
      write_and_wait();
    else if (way < 78)
      read();
    else if (way < 80)
      make_a_mistake();
    else if (way < 83)
      let_a_kernel_write();
    else if (way < 88)
      change_stream();
    else if (way < 92)
      make_graph();
    else if (way < 98)
      replay();
    else
      compare();
  }

  // Waits, and compares what all launches and reads have got.
  void compare() {
    MUST(cudaStreamSynchronize(stream_));
    for (const bytes ours : {seen_, seen_ + 2 * room}) {
      const bytes end = ours + (ours == seen_ ? used_ : used_by_graphs_);
      const bytes odd = std::mismatch(ours, end, ours + room).first;
      if (odd != end)
        throw std::runtime_error("variable " + std::to_string(which_) + " differs from the oracle at " +
                                 std::to_string(odd - seen_) + " after:" + story_);
    }
    used_ = 0;
    story_.clear();
    std::memcpy(changing_, &world_.pageable[below(sizes[which_])], sizes[which_]);
  }

  void look_everywhere() {
    for (std::size_t choice = 0; choice < 12; ++choice) look(world_.any(choice), stream_);
    compare();
  }

  void drop_graphs() {
    compare();
    for (const graph& each : std::exchange(graphs_, {})) destroy(each);
    used_by_graphs_ = 0;
  }

  void write_whole() {
    upload(world_.permanent(0), {0, sizes[which_], below(sizes[which_])}, world_.pinned, stream_);
  }

 private:
  static constexpr std::size_t room = 1 << 18;
  static constexpr std::size_t longest_look = 6000;

  struct part {
    std::size_t offset, size, in_pool;
  };
  struct graph {
    cudaGraph_t made;  // null once it is destroyed
    cudaGraphExec_t runnable;
    cudaGraphNode_t nodes[2];  // ours and the oracle's, if they were added by hand
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  void tell(const std::string& step, const part& of = {}) {
    story_ += "\n  " + step + " " + std::to_string(of.offset) + "+" + std::to_string(of.size);
  }

  // Each number of binary digits is equally likely for the size. Half are near the last, so that they meet.
  part pick(std::size_t longest = SIZE_MAX) {
    const std::size_t whole = sizes[which_];
    const std::size_t unit = below(3) == 0 ? 1 : 4;
    const std::size_t size =
        std::min({whole, longest, unit * (1 + below(std::size_t{1} << below(33 - __builtin_clz(whole))))});
    if (below(2) == 0) last_offset_ = below(whole);
    return {std::min(last_offset_, whole - size) / unit * unit, size, below(whole)};
  }

  const void* plain() const { return world_.oracle.symbol(which_); }
  bytes address_in(const file& from) {
    void* address = nullptr;
    MUST(from.address(&address, from.symbol(which_)));
    return static_cast<bytes>(address);
  }
  void write_oracle(const part& of, const unsigned char* pool, cudaStream_t on) {
    MUST(world_.oracle.upload(plain(), pool + of.in_pool, of.size, of.offset, on));
  }

  void upload(const file& from, const part& of, const unsigned char* pool, cudaStream_t on) {
    const void* const symbol = below(8) == 0 ? names[which_] : from.symbol(which_);
    MUST(from.upload(symbol, pool + of.in_pool, of.size, of.offset, on));
    write_oracle(of, pool, on);
  }

  void write(cudaStream_t on) {
    part of = pick();
    // A graph that names a plug-in's address would need that plug-in without the library too.
    const world::loaded_file from =
        on == captured_ ? world::loaded_file{world_.permanent(random_()), nullptr} : world_.any(random_());
    const unsigned char* const pools[] = {world_.pageable.data(), world_.pinned, world_.on_device, changing_};
    const std::size_t kind = below(4);
    if (kind == 3) of.in_pool = 0;
    const std::size_t way = below(12);
    tell((on == captured_ ? "captured write " : "write ") + std::to_string(way) + " from " +
             std::to_string(kind),
         of);
    if (way < 5) return upload(from, of, pools[kind], on);
    if (way < 8) {
      const cuconst::any_symbol handle = cuconst::find(names[which_]);
      handle.write(pools[kind % 2] + of.in_pool, of.size, of.offset,
                   way == 7 && on != captured_ ? cuconst::scatter(on) : cuconst::where(on));
      return write_oracle(of, world_.pinned, on);
    }
    for (const bytes start : {address_in(from) + of.offset, address_in(world_.oracle) + of.offset}) {
      const unsigned char* const source = pools[kind] + of.in_pool;
      const std::size_t pitch = of.size / 3 + 1;
      if (way < 10) MUST(cudaMemcpyAsync(start, source, of.size, cudaMemcpyDefault, on));
      if (way == 10) MUST(cudaMemsetAsync(start, static_cast<int>(of.in_pool), of.size, on));
      if (way == 11 && of.size > 8)
        MUST(cudaMemcpy2DAsync(start, pitch, source, pitch, pitch / 2, 2, cudaMemcpyDefault, on));
    }
  }

  void write_and_wait() {
    const part of = pick();
    const world::loaded_file from = world_.any(random_());
    const unsigned char* const source = (below(2) == 0   ? world_.pageable.data()
                                         : below(2) == 0 ? world_.pinned
                                                         : world_.on_device) +
                                        of.in_pool;
    tell("waiting write", of);
    MUST(cudaStreamSynchronize(stream_));
    MUST(from.upload_and_wait(from.symbol(which_), source, of.size, of.offset));
    MUST(world_.oracle.upload_and_wait(plain(), source, of.size, of.offset));
    MUST(cudaStreamSynchronize(cudaStreamLegacy));
  }

  // Pinned room for our bytes. The oracle's go `room` further on. Null if a graph can have no more.
  bytes take_room(std::size_t size, cudaStream_t on) {
    if (on == captured_)
      return used_by_graphs_ + size > room
                 ? nullptr
                 : seen_ + 2 * room + std::exchange(used_by_graphs_, used_by_graphs_ + size);
    if (used_ + size > room) compare();
    return seen_ + std::exchange(used_, used_ + size);
  }

  void look(const file& from, cudaStream_t on) {
    const part of = pick(longest_look);
    const bytes ours = take_room(of.size, on);
    if (ours == nullptr) return;
    tell("launch to " + std::to_string(ours - seen_), of);
    MUST(from.launch(which_, {nullptr, ours, unsigned(of.offset), unsigned(of.size), false}, on));
    MUST(world_.oracle.launch(which_, {nullptr, ours + room, unsigned(of.offset), unsigned(of.size), false},
                              on));
  }

  void use_module() {
    const std::shared_ptr<loaded_module> module = world_.module(random_());
    if (module == nullptr) return;
    if (below(3) == 0) {
      const part of = pick();
      tell("write through a module", of);
      MUST(cudaMemcpyAsync(module->start(which_) + of.offset, world_.pinned + of.in_pool, of.size,
                           cudaMemcpyDefault, stream_));
      write_oracle(of, world_.pinned, stream_);
    }
    const part of = pick(longest_look);
    const bytes ours = take_room(of.size, stream_);
    tell("look in a module to " + std::to_string(ours - seen_), of);
    MUST(module->look(which_, {nullptr, ours, unsigned(of.offset), unsigned(of.size), false}, stream_));
    MUST(world_.oracle.launch(which_, {nullptr, ours + room, unsigned(of.offset), unsigned(of.size), false},
                              stream_));
  }

  void read() { read(pick(longest_look)); }
  void read(const part& of) {
    const world::loaded_file from = world_.any(random_());
    const bytes ours = take_room(of.size, stream_);
    std::vector<unsigned char> pageable(below(2) * of.size);
    tell((pageable.empty() ? "queued read to " : "read to ") + std::to_string(ours - seen_), of);
    MUST(from.download(pageable.empty() ? ours : pageable.data(), from.symbol(which_), of.size, of.offset,
                       stream_));
    MUST(world_.oracle.download(ours + room, plain(), of.size, of.offset, stream_));
    if (!pageable.empty()) MUST(cudaStreamSynchronize(stream_));
    std::copy(pageable.begin(), pageable.end(), ours);
  }

  void make_a_mistake() {
    const world::loaded_file from = world_.any(random_());
    const void* const source = below(2) == 0 ? nullptr : world_.pinned;
    const std::size_t size = source == nullptr ? 8 : 0;
    if (from.upload(from.symbol(which_), source, size, 0, stream_) !=
        world_.oracle.upload(plain(), source, size, 0, stream_))
      throw std::runtime_error("a mistake gets another error code");
    // CUDA's own call would write into the next variable.
    if (from.upload(from.symbol(which_), world_.pinned, 8, sizes[which_] - 4, stream_) !=
        cudaErrorInvalidValue)
      throw std::runtime_error("a write past the end is accepted");
  }

  // The host reads what one file's kernel wrote, and then writes those bytes itself.
  void let_a_kernel_write() {
    if (which_ < first_in_global_memory) return;
    const part of = pick(longest_look);
    const probe asked{nullptr, world_.pinned + of.in_pool, unsigned(of.offset), unsigned(of.size), true};
    const world::loaded_file from = world_.any(random_());
    tell("kernel's write", of);
    MUST(from.launch(which_, asked, stream_));
    MUST(world_.oracle.launch(which_, asked, stream_));
    read(of);
    upload(from, {of.offset, of.size, of.in_pool + 1}, world_.pinned, stream_);
  }

  void change_stream() {
    const std::size_t which = below(4);
    cudaStream_t next = which == 3 ? cudaStreamLegacy : streams_[which];
    tell("another stream");
    MUST(cudaEventRecord(event_, stream_));
    MUST(cudaStreamWaitEvent(next, event_, 0));
    stream_ = next;
  }

  void make_graph() {
    if (graphs_.size() == 4) {
      destroy(graphs_.front());
      graphs_.erase(graphs_.begin());
    }
    graph added{};
    const std::shared_lock no_unloading(world_.captures);
    if (below(3) == 0) {
      const part of = pick();
      tell("node", of);
      MUST(cudaGraphCreate(&added.made, 0));
      const void* const symbols[] = {world_.permanent(random_()).symbol(which_), plain()};
      for (int i = 0; i < 2; ++i)
        MUST(cudaGraphAddMemcpyNodeToSymbol(&added.nodes[i], added.made, nullptr, 0, symbols[i], changing_,
                                            of.size, of.offset, cudaMemcpyHostToDevice));
    } else {
      MUST(cudaStreamBeginCapture(captured_, cudaStreamCaptureModeRelaxed));
      for (std::size_t count = 1 + below(4); count > 0; --count)
        below(3) == 0 ? look(world_.permanent(random_()), captured_) : write(captured_);
      MUST(cudaStreamEndCapture(captured_, &added.made));
    }
    MUST(cudaGraphInstantiateWithFlags(&added.runnable, added.made, 0));
    if (added.nodes[0] == nullptr) MUST(cudaGraphDestroy(std::exchange(added.made, nullptr)));
    graphs_.push_back(added);
  }

  void replay() {
    if (graphs_.empty()) return;
    const std::size_t index = below(graphs_.size());
    const graph& chosen = graphs_[index];
    if (chosen.made != nullptr && below(2) == 0) {
      const part of = pick();
      const std::shared_lock no_unloading(world_.captures);
      tell("changed node", of);
      const void* const symbols[] = {world_.permanent(random_()).symbol(which_), plain()};
      for (int i = 0; i < 2; ++i)
        MUST(cudaGraphExecMemcpyNodeSetParamsToSymbol(chosen.runnable, chosen.nodes[i], symbols[i],
                                                      world_.pinned + of.in_pool, of.size, of.offset,
                                                      cudaMemcpyHostToDevice));
    }
    tell("replay", {index, 0, 0});
    MUST(cudaGraphLaunch(chosen.runnable, stream_));
  }

  static void destroy(const graph& gone) {
    MUST(cudaGraphExecDestroy(gone.runnable));
    if (gone.made != nullptr) MUST(cudaGraphDestroy(gone.made));
  }

  world& world_;
  const int which_;
  std::mt19937 random_;
  cudaStream_t streams_[3] = {};
  cudaStream_t stream_ = nullptr;
  cudaStream_t captured_ = nullptr;
  cudaEvent_t event_ = nullptr;
  bytes changing_ = nullptr;  // a source with other bytes after each wait
  bytes seen_ = nullptr;      // ours and the oracle's, for streams and then for graphs
  std::size_t used_ = 0;
  std::size_t used_by_graphs_ = 0;
  std::size_t last_offset_ = 0;
  std::vector<graph> graphs_;
  std::string story_;  // since the last comparison
};
