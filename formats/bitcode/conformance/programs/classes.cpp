// Exceptions, virtual calls, templates and atomics.
#include <atomic>
#include <stdexcept>
#include <vector>

namespace shapes {
struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
    virtual int corners(int scale) const { return 0; }
};

template <typename Side, int Count> struct Polygon : Shape {
    Side side;
    explicit Polygon(Side side) : side(side) {
        if (side < 0) throw std::domain_error("negative side");
    }
    double area() const override { return side * side * Count / 4.0; }
    int corners(int) const override { return Count; }
};
}

using shapes::Shape;
static std::atomic<unsigned> made;

double measure(const Shape &shape) noexcept { return shape.area() + shape.corners(1); }

double survey(const std::vector<int> &sides) {
    std::vector<double> areas;
    for (int side : sides) {
        try {
            shapes::Polygon<int, 4> square(side);
            areas.push_back(measure(square));
            made.fetch_add(1, std::memory_order_acq_rel);
        } catch (const std::domain_error &) {
            unsigned seen = made.load(std::memory_order_acquire);
            made.compare_exchange_strong(seen, 0);
        } catch (...) {
            throw;
        }
    }
    return areas.empty() ? 0 : areas.back();
}
