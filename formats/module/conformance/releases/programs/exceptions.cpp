// Exceptions through destructors and virtual calls, templates, and statics with constructors.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
    std::string name;
    explicit Noisy(std::string name) : name(std::move(name)) { std::printf("+%s ", this->name.c_str()); }
    ~Noisy() { std::printf("-%s ", name.c_str()); }
};
inline Noisy shared("shared");

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};
struct Named {
    virtual const char *name() const { return "unnamed"; }
};
struct Square : Named, virtual Shape {
    double side;
    explicit Square(double side) : side(side) {}
    double area() const override {
        if (side < 0) throw std::domain_error("negative side");
        return side * side;
    }
};

[[gnu::noinline]] int fail(int how) {
    Noisy guard("guard");
    static Noisy once("once");
    if (how == 0) throw 42;
    if (how == 1) throw Square(3);
    if (how == 2) return Square(-1).area();
    if (how == 3) return std::vector<int>(2).at(how);
    if (how == 4) throw "text";
    return how;
}

void pass_on(int how) try {
    std::printf("gave %d ", fail(how));
} catch (int number) {
    std::printf("int %d ", number);
    throw;
}

[[gnu::noinline]] void allow_int() throw(int) { fail(0); }

int main() {
    for (int how = 0; how < 6; how++) {
        try {
            pass_on(how);
        } catch (const Shape &shape) {
            std::printf("shape %g %s", shape.area(), dynamic_cast<const Named &>(shape).name());
        } catch (const std::domain_error &error) {
            std::printf("domain %s", error.what());
        } catch (const std::exception &) {
            std::printf("standard");
        } catch (...) {
            std::printf("other");
        }
        std::puts("");
    }
    try { allow_int(); } catch (int) { std::puts("allowed"); }
    std::vector<std::shared_ptr<Shape>> shapes;
    for (double side : {3.0, 1.0, 2.0}) shapes.push_back(std::make_shared<Square>(side));
    auto measure = &Shape::area;
    std::sort(shapes.begin(), shapes.end(), [&](auto &a, auto &b) { return (*a.*measure)() < b->area(); });
    for (auto &shape : shapes) std::printf("%g ", shape->area());
}
