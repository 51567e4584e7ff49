#include "hbase_client/remote/kerberos.h"

#include <fmt/format.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>

#include <array>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

// A handle of GSS-API that releases itself.
template <typename Handle, auto kRelease>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  ~Owned() { Reset(); }

  void Reset() {
    OM_uint32 ignored = 0;
    kRelease(&ignored, &handle);
  }

  Handle handle{};
};

void DeleteContext(OM_uint32* minor, gss_ctx_id_t* context) {
  gss_delete_sec_context(minor, context, GSS_C_NO_BUFFER);
}

using OwnedName = Owned<gss_name_t, gss_release_name>;

struct OwnedBuffer : Owned<gss_buffer_desc, gss_release_buffer> {
  std::string ToString() const { return {static_cast<const char*>(handle.value), handle.length}; }
};

gss_buffer_desc View(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

// The outcome of a call of GSS-API.
struct Status {
  bool failed() const { return GSS_ERROR(major) != 0; }

  std::string Text() const {
    OM_uint32 ignored = 0;
    OM_uint32 more = 0;
    OwnedBuffer text;
    const bool detailed = minor != 0;
    gss_display_status(&ignored, detailed ? minor : major,
                       detailed ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more,
                       &text.handle);
    const std::string words = text.ToString();
    return words.substr(0, words.find('\0'));
  }

  void Check(std::string_view action) const {
    if (failed()) throw Unavailable("Kerberos cannot {}: {}", action, Text());
  }

  OM_uint32 major = 0;
  OM_uint32 minor = 0;
};

void ImportName(const std::string& text, gss_const_OID type, OwnedName& name) {
  gss_buffer_desc buffer = View(text);
  Status status;
  status.major = gss_import_name(&status.minor, &buffer, const_cast<gss_OID>(type), &name.handle);
  if (status.failed()) throw NeedsOperator("'{}' is not a Kerberos name: {}", text, status.Text());
}

// GSS-API may give the codes of Kerberos new numbers, so only the text tells causes apart. The
// program sets no locale, so it is in English.
[[noreturn]] void ThrowNoTicket(const Status& status, const KerberosSettings& settings) {
  const std::string cause = status.Text();
  const auto says = [text = Lower(cause)](std::string_view part) { return text.contains(part); };
  if (says("cannot contact any kdc")) throw Unavailable("Kerberos: {}", cause);
  std::string advice;
  if (says("clock skew") || says("not yet valid")) {
    advice = "the clocks of this machine and the KDC differ too much (clock skew)";
  } else if (says("server ") && says("not found")) {
    advice = "check the server's host name, or give its principal as --kerberos-service";
  } else if (says("client ") && says("not found")) {
    advice = "the KDC does not know this principal; check --kerberos-principal and the keytab";
  } else if (settings.keytab.empty()) {
    advice = "run kinit, or give --kerberos-keytab";
  } else if (says("ticket expired") || says("credential has expired")) {
    throw Unavailable("Kerberos: the ticket has expired, and the KDC has given no new one");
  } else {
    advice = fmt::format("check that the keytab {} is up to date", settings.keytab);
  }
  throw NeedsOperator("Kerberos: {}; {}", cause, advice);
}

// Threads that renewed the same tickets at once would empty the cache under each other.
std::mutex& TicketMutex() {
  static std::mutex mutex;
  return mutex;
}

gss_OID OidOf(KerberosContext::Mechanism mechanism) {
  static gss_OID_desc spnego{6, const_cast<char*>("\x2b\x06\x01\x05\x05\x02")};  // 1.3.6.1.5.5.2
  return mechanism == KerberosContext::Mechanism::kSpnego ? &spnego : gss_mech_krb5;
}

}  // namespace

std::string_view Name(Protection protection) {
  constexpr std::array kNames = {"authentication", "integrity", "privacy"};
  return kNames.at(static_cast<size_t>(protection));
}

// For each of these faults GSS-API says only that there are no credentials.
void KerberosSettings::CheckKeytab() const {
  if (keytab.empty()) return;
  krb5_context library = nullptr;
  const auto describe = [](krb5_error_code code) {
    const char* text = krb5_get_error_message(nullptr, code);
    std::string copy = text;
    krb5_free_error_message(nullptr, text);
    return copy;
  };
  if (const krb5_error_code code = krb5_init_context(&library); code != 0) {
    throw UsageError("Kerberos cannot read krb5.conf: {}", describe(code));
  }
  std::set<std::string> principals;
  krb5_keytab table = nullptr;
  krb5_kt_cursor cursor = nullptr;
  krb5_error_code code = krb5_kt_resolve(library, ("FILE:" + keytab).c_str(), &table);
  if (code == 0) code = krb5_kt_start_seq_get(library, table, &cursor);
  if (code == 0) {
    for (krb5_keytab_entry entry; krb5_kt_next_entry(library, table, &entry, &cursor) == 0;) {
      if (char* name = nullptr; krb5_unparse_name(library, entry.principal, &name) == 0) {
        principals.insert(name);
        krb5_free_unparsed_name(library, name);
      }
      krb5_free_keytab_entry_contents(library, &entry);
    }
    krb5_kt_end_seq_get(library, table, &cursor);
  }
  if (table != nullptr) krb5_kt_close(library, table);
  krb5_free_context(library);

  if (code != 0) throw UsageError("cannot read the keytab {}: {}", keytab, describe(code));
  if (principals.empty()) throw UsageError("the keytab {} holds no key", keytab);
  const auto is_ours = [this](const std::string& name) {
    return principal.empty() || name == principal || name.starts_with(principal + '@');
  };
  if (std::ranges::none_of(principals, is_ours)) {
    throw UsageError("the keytab {} has no key for the principal {}; it holds {}", keytab,
                     principal, fmt::join(principals, ", "));
  }
}

struct KerberosContext::State {
  // With a keytab, the library gets a new ticket once half of the old one's time has passed.
  Status AcquireCredential() {
    OwnedName client;
    if (!settings.principal.empty()) {
      ImportName(settings.principal, GSS_KRB5_NT_PRINCIPAL_NAME, client);
    }
    const std::string keytab = "FILE:" + settings.keytab;
    const std::string cache = fmt::format("MEMORY:{} {}", settings.keytab, settings.principal);
    std::array<gss_key_value_element_desc, 2> places = {
        {{"client_keytab", keytab.c_str()}, {"ccache", cache.c_str()}}};
    const gss_key_value_set_desc store{places.size(), places.data()};
    gss_OID_set_desc mechanisms{1, mechanism};
    Status status;
    status.major = gss_acquire_cred_from(&status.minor, client.handle, GSS_C_INDEFINITE,
                                         &mechanisms, GSS_C_INITIATE,
                                         settings.keytab.empty() ? GSS_C_NO_CRED_STORE : &store,
                                         &credential.handle, nullptr, nullptr);
    return status;
  }

  Status Initiate(std::string_view token, OwnedBuffer& output) {
    constexpr OM_uint32 kWanted =
        GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG;
    gss_buffer_desc input = View(token);
    Status status;
    status.major = gss_init_sec_context(
        &status.minor, credential.handle, &context.handle, server.handle, mechanism, kWanted, 0,
        GSS_C_NO_CHANNEL_BINDINGS, &input, nullptr, &output.handle, nullptr, nullptr);
    established = status.major == GSS_S_COMPLETE;
    return status;
  }

  Status Begin(OwnedBuffer& output) {
    context.Reset();
    credential.Reset();
    const Status status = AcquireCredential();
    return status.failed() ? status : Initiate("", output);
  }

  KerberosSettings settings;
  gss_OID mechanism = nullptr;
  std::string shown_server;
  OwnedName server;
  Owned<gss_cred_id_t, gss_release_cred> credential;
  Owned<gss_ctx_id_t, DeleteContext> context;
  bool established = false;
};

KerberosContext::KerberosContext(const KerberosSettings& settings, Mechanism mechanism,
                                 const std::string& usual_service, const std::string& host)
    : state_(std::make_unique<State>()) {
  state_->settings = settings;
  state_->mechanism = OidOf(mechanism);
  std::string service = settings.service.empty() ? usual_service : settings.service;
  if (service.find_first_of("/@") == std::string::npos) {
    ImportName(service + '@' + host, GSS_C_NT_HOSTBASED_SERVICE, state_->server);
    state_->shown_server = service + '/' + host;
    return;
  }
  constexpr std::string_view kHost = "_HOST";
  if (const size_t at = service.find(kHost); at != std::string::npos) {
    service.replace(at, kHost.size(), Lower(host));
  }
  ImportName(service, GSS_KRB5_NT_PRINCIPAL_NAME, state_->server);
  state_->shown_server = service;
}

KerberosContext::~KerberosContext() = default;

std::string KerberosContext::Step(std::string_view token) {
  OwnedBuffer output;
  if (state_->context.handle != GSS_C_NO_CONTEXT) {
    if (const Status status = state_->Initiate(token, output); status.failed()) {
      throw NeedsOperator("it has not proved that it is {}: {}", state_->shown_server,
                          status.Text());
    }
    return output.ToString();
  }
  const std::lock_guard lock(TicketMutex());
  Status status = state_->Begin(output);
  if (status.failed() && state_->mechanism != gss_mech_krb5) {
    // SPNEGO says only that it has no mechanism. Kerberos by itself says why.
    state_->mechanism = gss_mech_krb5;
    output.Reset();
    status = state_->Begin(output);
    if (!status.failed()) throw Unavailable("Kerberos gave a ticket only at the second try");
  }
  if (status.failed()) ThrowNoTicket(status, state_->settings);
  return output.ToString();
}

bool KerberosContext::established() const { return state_->established; }

std::string KerberosContext::Wrap(std::string_view message, bool encrypt) {
  gss_buffer_desc input = View(message);
  OwnedBuffer output;
  Status status;
  status.major = gss_wrap(&status.minor, state_->context.handle, encrypt ? 1 : 0, GSS_C_QOP_DEFAULT,
                          &input, nullptr, &output.handle);
  status.Check("protect a message");
  return output.ToString();
}

std::string KerberosContext::Unwrap(std::string_view token, bool must_be_encrypted) {
  gss_buffer_desc input = View(token);
  OwnedBuffer output;
  int encrypted = 0;
  Status status;
  status.major = gss_unwrap(&status.minor, state_->context.handle, &input, &output.handle,
                            &encrypted, nullptr);
  // GSS-API does not count a repeated or a missing token as an error.
  if (status.major != GSS_S_COMPLETE) {
    throw Unavailable("an answer was changed on its way: {}", status.Text());
  }
  if (must_be_encrypted && encrypted == 0) throw Unavailable("an answer was not encrypted");
  return output.ToString();
}

size_t KerberosContext::LongestMessage(size_t token_bytes, bool encrypt) {
  OM_uint32 bytes = 0;
  Status status;
  status.major =
      gss_wrap_size_limit(&status.minor, state_->context.handle, encrypt ? 1 : 0, GSS_C_QOP_DEFAULT,
                          static_cast<OM_uint32>(token_bytes), &bytes);
  status.Check("size a message");
  return bytes;
}

void KerberosContext::ThrowRefused(std::string_view servers_words) const {
  throw NeedsOperator(
      "it refuses the Kerberos ticket for {} ({:.200}); either its principal is another one (see "
      "--kerberos-service), or its keytab is out of date, or its clock is more than five minutes "
      "off (clock skew); its log says which",
      state_->shown_server, Printable(servers_words));
}

}  // namespace calllog
