// The state of a stream, and the file or string behind it.
#pragma once
#include <pthread.h>
#include <string>

namespace std {

using streamsize = long;
using streamoff = long;
using streampos = long;

// One class serves files and strings; a program cannot derive its own.
class streambuf final {
public:
    int descriptor;
    string *text = nullptr;
    size_t read_position = 0, write_position = 0;

    constexpr explicit streambuf(int descriptor = -1) : descriptor(descriptor) {}
    FILE *file() const { return fdopen(descriptor, ""); }
    int pubsync() { return descriptor < 0 ? 0 : fflush(file()); }

    streamsize sputn(const char *from, streamsize count) {
        if (!text) return descriptor < 0 ? 0 : fwrite(from, 1, count, file());
        text->replace(write_position, count, string_view(from, count));
        write_position += count;
        return count;
    }

    streamsize sgetn(char *to, streamsize most) {
        if (!text) return descriptor < 0 ? 0 : fread(to, 1, most, file());
        size_t count = text->copy(to, most, read_position);
        read_position += count;
        return count;
    }

    int sbumpc() {
        if (!text) return descriptor < 0 ? EOF : fgetc(file());
        return read_position < text->size() ? (unsigned char)(*text)[read_position++] : EOF;
    }

    int sgetc() {
        int c = sbumpc();
        if (c != EOF) seek(read_position, -1, SEEK_CUR);
        return c;
    }

    // `position` is one of the two of a string. Gives the new position, or -1.
    streampos seek(size_t &position, streamoff offset, int origin) {
        if (!text) return descriptor < 0 || fseek(file(), offset, origin) ? -1 : ftell(file());
        size_t wanted = offset + (origin == SEEK_SET ? 0 : origin == SEEK_CUR ? position : text->size());
        return wanted <= text->size() ? position = wanted : -1;
    }
};

class ios_base {
public:
    using fmtflags = int;
    using iostate = int;
    using openmode = int;
    using seekdir = int;
    static constexpr int boolalpha = 1, dec = 2, fixed = 4, hex = 8, internal = 16, left = 32, oct = 64, right = 128;
    static constexpr int scientific = 256, showbase = 512, showpoint = 1024, showpos = 2048, skipws = 4096;
    static constexpr int unitbuf = 8192, uppercase = 16384;
    static constexpr int adjustfield = left | right | internal, basefield = dec | oct | hex,
                         floatfield = scientific | fixed;
    static constexpr int goodbit = 0, badbit = 1, eofbit = 2, failbit = 4;
    static constexpr int app = 1, ate = 2, binary = 4, in = 8, out = 16, trunc = 32;
    static constexpr int beg = SEEK_SET, cur = SEEK_CUR, end = SEEK_END;

    class failure : public runtime_error {
    public:
        explicit failure(__text_argument what) : runtime_error(what) {}
    };

    fmtflags flags() const { return format.flags; }
    fmtflags flags(fmtflags all) { return std::exchange(format.flags, all); }
    fmtflags setf(fmtflags added) { return flags(flags() | added); }
    fmtflags setf(fmtflags chosen, fmtflags field) { return flags((flags() & ~field) | (chosen & field)); }
    void unsetf(fmtflags removed) { flags(flags() & ~removed); }
    streamsize precision() const { return format.precision; }
    streamsize precision(streamsize digits) { return std::exchange(format.precision, digits); }
    streamsize width() const { return format.width; }
    streamsize width(streamsize columns) { return std::exchange(format.width, columns); }
    static bool sync_with_stdio(bool = true) { return true; }

protected:
    struct Format {
        fmtflags flags = skipws | dec;
        streamsize precision = 6, width = 0;
        char fill = ' ';
    } format;
};

class ostream;

class ios : public ios_base {
    iostate state = goodbit, throwing = goodbit;

protected:
    streambuf *buffer;

    // For a moved stream, which has a buffer of its own.
    void take_state(const ios &other) { format = other.format, state = other.state, throwing = other.throwing; }

public:
    constexpr explicit ios(streambuf *buffer) : buffer(buffer) {}
    ios(const ios &) = delete;

    iostate rdstate() const { return state; }
    void setstate(iostate added) { clear(state | added); }
    bool good() const { return state == goodbit; }
    bool eof() const { return state & eofbit; }
    bool fail() const { return state & (failbit | badbit); }
    bool bad() const { return state & badbit; }
    explicit operator bool() const { return !fail(); }
    bool operator!() const { return fail(); }
    iostate exceptions() const { return throwing; }
    void exceptions(iostate states) { throwing = states, clear(state); }
    char fill() const { return format.fill; }
    char fill(char c) { return std::exchange(format.fill, c); }
    ios &copyfmt(const ios &other) { return format = other.format, *this; }
    streambuf *rdbuf() const { return buffer; }
    streambuf *rdbuf(streambuf *other) { return state = goodbit, std::exchange(buffer, other); }
    ostream *tie(ostream * = nullptr) { return nullptr; }

    void clear(iostate all = goodbit) {
        state = all;
        if (state & throwing) throw failure("basic_ios::clear: iostream error");
    }
};

#define __SL_FLAG(name)                                                                             \
    inline ios_base &name(ios_base &stream) { return stream.setf(ios_base::name), stream; }         \
    inline ios_base &no##name(ios_base &stream) { return stream.unsetf(ios_base::name), stream; }
__SL_FLAG(boolalpha) __SL_FLAG(showbase) __SL_FLAG(showpoint) __SL_FLAG(showpos) __SL_FLAG(skipws)
__SL_FLAG(unitbuf) __SL_FLAG(uppercase)

#define __SL_CHOICE(name, chosen, field) \
    inline ios_base &name(ios_base &stream) { return stream.setf(ios_base::chosen, ios_base::field), stream; }
__SL_CHOICE(dec, dec, basefield) __SL_CHOICE(hex, hex, basefield) __SL_CHOICE(oct, oct, basefield)
__SL_CHOICE(left, left, adjustfield) __SL_CHOICE(right, right, adjustfield) __SL_CHOICE(internal, internal, adjustfield)
__SL_CHOICE(fixed, fixed, floatfield) __SL_CHOICE(scientific, scientific, floatfield)
__SL_CHOICE(hexfloat, floatfield, floatfield) __SL_CHOICE(defaultfloat, goodbit, floatfield)

}
