#include "paint/shorten.h"
#include "support/suite.h"

static TlFont *new_font(void)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    TlFont *font = tl_font_new(context, 1, false);
    g_object_unref(context);
    return font;
}

/* Each name is given just the room for what is expected of it. */
START_TEST(a_name_loses_first_what_says_least)
{
    const char *sort = "void std::__sort<Item*, std::less<Item> >(Item*, Item*, std::less<Item>)";
    const char *next = "<alloc::vec::IntoIter<T> as core::iter::Iterator>::next_chunk";
    const char *const cases[][2] = {
        {sort, "std::__sort<Item*, std::less<Item> >(Item*, Item*, std::less<Item>)"},
        {sort, "std::__sort<Item*, std::less<Item> >"},
        {sort, "std::__sort"},
        {sort, "__sort"},
        {"unsigned long const& shop::Cart::total<int>(int) const", "Cart::total"},
        {"(anonymous namespace)::parse(char const*)", "parse"},
        {"std::ostream& std::operator<< <char>(std::ostream&, char)", "std::operator<< <char>"},
        {"shop::Less::operator()(int, int) const", "Less::operator()"},
        {"operator new(unsigned long)", "operator new"},
        {next, "IntoIter::next_chunk"},
        {"core::ptr::drop_in_place::<alloc::string::String>", "drop_in_place"},
        {"shop::serve::{{closure}}", "serve::{{closure}}"},
        {"lib.eal.service.run", "service.run"},
        {"copy_page.constprop.0", "copy_page…"},
        {"parse the file(s)", "parse the file(s)"},
        {"netio(77)", "netio(77)"},
        {"größere Übung", "größere…"},
    };
    g_autoptr(TlFont) font = new_font();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        tl_shorten_name(text, cases[i][0], font, tl_font_width(font, cases[i][1]) + 2);
        ck_assert_str_eq(text->str, cases[i][1]);
    }
    tl_shorten_name(text, "semaphore_take", font, tl_font_width(font, "sema…") + 2);
    ck_assert_str_eq(text->str, "");
}
END_TEST

START_TEST(a_number_is_whole_or_absent_at_every_width)
{
    const char *const cases[][2] = {{"count 4294967295 total", "4294967295"},
                                    {"at 0xffc0de12 now", "0xffc0de12"},
                                    {"took 12.375 ms", "12.375"},
                                    {"thread1234", "1234"},
                                    {"größe 98765", "98765"}};
    g_autoptr(TlFont) font = new_font();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int width = 0; width < 300; width++) {
            tl_shorten_name(text, cases[i][0], font, width);
            ck_assert_double_le(tl_font_width(font, text->str), width + 1);
            ck_assert_msg(strstr(text->str, cases[i][1]) || !strpbrk(text->str, "0123456789"), "%s",
                          text->str);
        }
        ck_assert_str_eq(text->str, cases[i][0]);
    }
}
END_TEST

START_TEST(a_track_keeps_what_tells_it_from_its_siblings)
{
    const char *const cases[][2] = {
        {"penv#native-main#platform-runtime#python#py_version_3_10, GPU 1 (1)", " GPU 1"},
        {"penv#native-main#platform-runtime#python#py_version_3_10, CPU (2869224)", " CPU"},
        {"skyframe-evaluator-cpu-heavy-12 (4128)", "-12"},
        {"a thread with a very long name, lane 2", " lane 2"},
    };
    g_autoptr(TlFont) font = new_font();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const int widest = (int)tl_font_width(font, cases[i][0]) + 2;
        for (int width = 0; width <= widest; width++) {
            tl_shorten_track(text, cases[i][0], font, width);
            ck_assert_double_le(tl_font_width(font, text->str), width + 1);
            if (width >= tl_font_width(font, "penv#nat… GPU 1"))
                ck_assert_msg(strstr(text->str, cases[i][1]) && !strncmp(text->str, cases[i][0], 3), "%s",
                              text->str);
        }
        ck_assert_str_eq(text->str, cases[i][0]);
    }
    tl_shorten_track(text, "kworker/u16:2 (12345)", font, tl_font_width(font, "kworker/u16:2…") + 2);
    ck_assert_str_eq(text->str, "kworker/u16:2…");
}
END_TEST

START_TEST(an_event_keeps_what_tells_it_apart)
{
    const struct {
        TlEventType type;
        const char *label, *expected;
    } cases[] = {
        {{.name = "THREAD/THRUNNING"}, "ospfd(20517)", "THREAD/THRUNNING ospfd(20517)"},
        {{.name = "THREAD/THRUNNING"}, "ospfd(20517)", "THRUNNING ospfd(20517)"},
        {{.name = "THREAD/THRUNNING"}, "ospfd(20517)", "THRUN… ospfd(20517)"},
        {{.name = "PKT/COUNT"}, "      0   total ", "PKT/COUNT 0 total"},
        {{.name = "THREAD/THRUNNING"}, "ospfd(20517)", "ospfd(20517)"},
        {{.name = "FILE/CHMOD"}, "37777777777", "FILE/CHMOD"},
        {{.name = "app:log"}, "message=started", "started"},
        {{.name = "kmem:kmem_kfree"},
         "call_site=0xbf083b00 ptr=0xcd500080",
         "kmem_kfree call_site=0xbf083b00…"},
        {{.name = "link is up", .label_includes_name = true}, "link is up: eth0", "eth0"},
        {{.name = "cycles:u", .sampling = TL_SAMPLES_CYCLES}, "memcpy+0x1c", "memcpy · cycles:u"},
        {{.name = "cycles:u", .sampling = TL_SAMPLES_CYCLES}, "int shop::total<int>(int)", "shop::total"},
        {{.name = "sched:sched_waking", .sampling = TL_SAMPLES_COUNT}, "comm=sh pid=15", "sched_waking"},
    };
    g_autoptr(TlFont) font = new_font();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) label = g_string_new(cases[i].label);
        TlEvent event = {.type = &cases[i].type, .name = cases[i].type.name, .label = label};
        tl_shorten_event(text, &event, font, tl_font_width(font, cases[i].expected) + 2);
        ck_assert_str_eq(text->str, cases[i].expected);
    }
}
END_TEST

TL_TEST_MAIN("shorten", a_name_loses_first_what_says_least, a_number_is_whole_or_absent_at_every_width,
             a_track_keeps_what_tells_it_from_its_siblings, an_event_keeps_what_tells_it_apart)
