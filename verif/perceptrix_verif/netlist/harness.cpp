// The per-cycle loop for any Verilated design: ghdl/bench.py at the speed of C. bench.py calls it through ctypes.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "model.h"

namespace {

using Bytes = std::vector<uint8_t>;

// A port's storage. An absent port is a pin on a spare variable, so the loop needs no cases for it.
struct Pin {
  uint8_t* at;
  int64_t width;

  int64_t size() const { return width <= 8 ? 1 : width <= 16 ? 2 : (width + 31) / 32 * 4; }
  int64_t stride() const { return (width + 31) / 32 * 4; }

  void copy(uint8_t* to, const uint8_t* from) const {
    if (size() == 4) std::memcpy(to, from, 4);  // Known sizes compile to one move.
    else if (size() == 1) *to = *from;
    else std::memcpy(to, from, size());
  }
  void load(const void* from) const { copy(at, static_cast<const uint8_t*>(from)); }
  void store(void* to) const { copy(static_cast<uint8_t*>(to), at); }

  uint32_t get() const {
    uint32_t value = 0;
    store(&value);
    return value;
  }
  void set(uint64_t value) const { load(&value), trim(); }
  void invert() const {
    for (int64_t i = 0; i < size(); i++) at[i] = ~at[i];
    trim();
  }
  // Verilator takes the bits above a port's width to be zero.
  void trim() const {
    for (int64_t i = width / 8; i < size(); i++) at[i] &= i == width / 8 ? (1 << width % 8) - 1 : 0;
  }
};

struct Stream { Pin data, user, last, valid, ready; };

// In the order of BUS_PINS in bench.py.
struct Bus {
  Pin clock;
  Stream source, sink;
  Pin awaddr, awvalid, awready, wdata, wstrb, wvalid, wready, bresp, bvalid, bready;
  Pin araddr, arvalid, arready, rdata, rresp, rvalid, rready;
};

struct State { int64_t cycle, unsent, packets, source_stall, sink_stall, hold_until, random; };

// Beats are rows of bytes: the data, then these.
struct Tail { uint32_t user, last; };

enum Status { DONE, NOT_HELD, NO_ANSWER, WATCHER_FAILED };

struct Harness {
  void* model;
  State& state;
  Bus bus;
  bool sink_can_wait;

  Bytes waiting, received, beat, held;
  size_t next = 0;
  bool offering = false, holding = false;
  std::vector<int64_t> accepted;

  std::vector<Pin> watched;
  std::vector<Bytes> seen;
  int (*notify)() = nullptr;

  bool stalls(int64_t threshold) {
    state.random = uint64_t(state.random) * 48271 % 2147483647;
    return state.random < threshold;
  }

  // The first half of a cycle: drive the streams, and let the outputs settle.
  void drive() {
    const bool idle = stalls(state.source_stall), refuse = stalls(state.sink_stall);
    const Stream& source = bus.source;
    if (!offering) {
      offering = state.unsent && !idle;
      if (offering) {
        Tail tail;
        std::memcpy(&tail, &waiting[next + source.data.stride()], sizeof tail);
        source.data.load(&waiting[next]), source.user.set(tail.user), *source.last.at = tail.last;
      } else if (*source.valid.at) {
        source.data.invert(), source.user.invert(), source.last.invert();
      }
      *source.valid.at = offering;
    }
    *bus.sink.ready.at = !sink_can_wait || !(refuse || state.cycle < state.hold_until);
    px_model_eval(model);
  }

  // The second half: note the handshakes, and raise the clock.
  Status sample() {
    if (offering && *bus.source.ready.at) {
      next += bus.source.data.stride() + sizeof(Tail);
      accepted.push_back(state.cycle);
      offering = false;
      state.unsent--;
    }
    const Stream& sink = bus.sink;
    if (*sink.valid.at) {
      const Tail tail{sink.user.get(), *sink.last.at};
      sink.data.store(beat.data());
      std::memcpy(&beat[sink.data.stride()], &tail, sizeof tail);
      if (holding && beat != held) return NOT_HELD;
      holding = !*sink.ready.at;
      if (holding) {
        held = beat;
      } else {
        const auto* cycle = reinterpret_cast<const uint8_t*>(&state.cycle);
        received.insert(received.end(), beat.begin(), beat.end());
        received.insert(received.end(), cycle, cycle + sizeof state.cycle);
        state.packets += tail.last;
      }
    } else if (holding) {
      return NOT_HELD;
    }
    return edge();
  }

  Status edge() {
    *bus.clock.at = 1;
    px_model_eval(model);
    *bus.clock.at = 0;  // The next evaluation sees it fall.
    state.cycle++;
    bool changed = false;
    for (size_t i = 0; i < watched.size(); i++) {
      changed |= !std::equal(seen[i].begin(), seen[i].end(), watched[i].at);
      watched[i].store(seen[i].data());
    }
    return changed && notify() ? WATCHER_FAILED : DONE;
  }

  Status access(uint64_t address, uint32_t& word, uint8_t& response, bool writing, int64_t patience) {
    const Pin &done = writing ? bus.bvalid : bus.rvalid, &ready = writing ? bus.bready : bus.rready;
    // cocotbext-axi's master idles for a cycle first. Doing likewise keeps both back ends in step.
    drive();
    Status status = sample();
    (writing ? bus.awaddr : bus.araddr).set(address);
    if (writing) bus.wdata.set(word), bus.wstrb.set(~0u);
    bool aw = writing, w = writing, ar = !writing, answered = false;
    for (*ready.at = 1; !answered && status == DONE; patience--) {
      *bus.awvalid.at = aw, *bus.wvalid.at = w, *bus.arvalid.at = ar;
      drive();
      answered = *done.at && !(aw || w || ar);
      aw &= !*bus.awready.at, w &= !*bus.wready.at, ar &= !*bus.arready.at;
      response = *(writing ? bus.bresp : bus.rresp).at;
      if (!writing) word = bus.rdata.get();
      status = sample();
      if (!answered && patience <= 1) status = NO_ANSWER;
    }
    *bus.awvalid.at = *bus.wvalid.at = *bus.arvalid.at = *ready.at = 0;
    return status;
  }
};

// A column of `px_pipe`. A step of 0 repeats one value.
struct Column { Pin pin; uint8_t* rows; int64_t step; };

}  // namespace

extern "C" {

Harness* px_open(void* model, State* state, const Bus* bus, int64_t sink_can_wait) {
  auto* harness = new Harness{model, *state, *bus, sink_can_wait != 0};
  harness->beat.resize(bus->sink.data.stride() + sizeof(Tail));
  return harness;
}

void px_close(Harness* h) { delete h; }

void px_watch(Harness* h, const Pin* pin, int (*notify)()) {
  h->watched.push_back(*pin);
  h->seen.emplace_back(pin->at, pin->at + pin->size());
  h->notify = notify;
}

void px_queue(Harness* h, const uint8_t* rows, int64_t bytes) {
  if (h->next > h->waiting.size() / 2) {
    h->waiting.erase(h->waiting.begin(), h->waiting.begin() + h->next);
    h->next = 0;
  }
  h->waiting.insert(h->waiting.end(), rows, rows + bytes);
}

// These two give the size in bytes, and with a destination also the contents.
int64_t px_collect(Harness* h, uint8_t* to) {
  const int64_t bytes = h->received.size();
  if (to) std::copy(h->received.begin(), h->received.end(), to), h->received.clear();
  return bytes;
}

int64_t px_accepted(Harness* h, int64_t* to) {
  if (to) std::copy(h->accepted.begin(), h->accepted.end(), to);
  return h->accepted.size() * sizeof(int64_t);
}

int64_t px_run(Harness* h, int64_t cycles, int64_t packets, int64_t drained) {
  while (cycles--) {
    h->drive();
    if (Status status = h->sample()) return status;
    if (h->state.packets >= packets || (drained && !h->state.unsent)) break;
  }
  return DONE;
}

int64_t px_reset(Harness* h, int64_t cycles) {
  h->waiting.clear();
  h->next = h->state.unsent = h->offering = h->holding = *h->bus.source.valid.at = *h->bus.sink.ready.at = 0;
  while (cycles--) {
    px_model_eval(h->model);
    if (Status status = h->edge()) return status;
  }
  return DONE;
}

int64_t px_access(Harness* h, int64_t address, uint32_t* words, uint8_t* responses, int64_t count,
                  int64_t writing, int64_t patience) {
  for (int64_t i = 0; i < count; i++)
    if (Status status = h->access(address, words[i], responses[i], writing, patience)) return status;
  return DONE;
}

// The first `inputs` columns are driven, the others recorded.
int64_t px_pipe(Harness* h, const Column* columns, int64_t inputs, int64_t total, int64_t count, int64_t latency) {
  for (int64_t step = 0; step < count + latency; step++) {
    for (auto* c = columns; step < count && c < columns + inputs; c++) c->pin.load(c->rows + step * c->step);
    h->drive();
    for (auto* c = columns + inputs; step >= latency && c < columns + total; c++)
      c->pin.store(c->rows + (step - latency) * c->step);
    if (Status status = h->sample()) return status;
  }
  return DONE;
}

}  // extern "C"
